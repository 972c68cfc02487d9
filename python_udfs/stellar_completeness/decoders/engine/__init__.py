"""Runs declarations over Arrow batches. Only the UDFs import it, since it loads numba."""
