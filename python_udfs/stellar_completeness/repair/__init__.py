"""The right rows of the ledgers that differ, and a script that would put them in place. Nothing is applied."""
