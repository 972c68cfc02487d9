"""Reads Stellar's XDR in place, without building objects.

`schema` parses the definitions that stellar-sdk ships, `program` compiles a type to a table of steps,
and `walker` runs such a table over bytes. `text` renders what was found, and `sha256` hashes it.
"""
