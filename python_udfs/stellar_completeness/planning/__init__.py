"""The plan of a run: what its settings, the catalogue and the layout ask the SQL to check."""
