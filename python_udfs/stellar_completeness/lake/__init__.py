"""Our Parquet lake: its format, and the loader that fills it from ledger meta."""
