"""Facts about Stellar itself: its networks, addresses and assets."""
