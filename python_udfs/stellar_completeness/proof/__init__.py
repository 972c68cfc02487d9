"""Recomputes the chain's hashes from a lake's bytes. The comparisons are in the models."""
