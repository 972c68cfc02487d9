"""Reads and hashes the bytes that the chain commits to. The comparisons are in the models."""
