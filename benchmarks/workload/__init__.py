"""Synthetic ledgers, made without the product's code, with the rows an indexer should serve for them."""
