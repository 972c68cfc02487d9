"""The search for false verdicts.

An episode is a few runs in one work folder. Between them anything may change: the history, the damage, how
the files lie, and what the run is told. Two laws must hold:

1. A run names exactly the damage inside its declared scope, and passes only if that is accepted.
2. A run that reuses results equals one that does not.
"""
