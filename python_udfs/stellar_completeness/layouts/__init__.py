"""Layouts: how one indexer's tables hold the rows that decoders give."""
