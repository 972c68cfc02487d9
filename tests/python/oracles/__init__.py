"""What stellar-sdk makes of the same bytes, and random inputs to ask it about."""
