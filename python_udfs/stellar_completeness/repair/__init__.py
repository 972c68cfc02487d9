"""The right rows of the ledgers that differ, and a script that puts them in place. Nothing is applied."""
