"""Faults that the verdict must get right, as one table of cases that runs on every kind of deployment."""
