"""Ledgers read by range from where they live: a SEP-54 data lake or a Stellar RPC server."""
