"""Prove a Stellar indexer's data complete, or name the ledger and event that is wrong."""
