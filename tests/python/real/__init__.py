"""What real indexers wrote for real ledgers."""
