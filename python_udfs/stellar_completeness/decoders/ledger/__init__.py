"""Decodes what the chain's own hashes cover: headers, envelopes, results and the events of calls.

`values` finds fields by their names in the XDR, `cells` renders them, and `rows` builds a UDF's result.
Each decoder is a table from its columns to those.
"""
