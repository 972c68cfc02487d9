"""One ledger in detail. It shows rows side by side, and changes no verdict."""
