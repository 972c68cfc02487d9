"""Reads batches of ledgers from files, buckets, RPC and our lake, as the relations that checks read."""
