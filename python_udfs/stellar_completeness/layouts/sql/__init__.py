"""Turns the expressions of a layout into SQL that means the same on every engine."""
