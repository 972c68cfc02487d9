"""Served tables kept in files."""
