"""The served tables, wherever they are kept: in files, or in a database."""
