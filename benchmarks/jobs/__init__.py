"""The measured jobs. Each is a function of a `Bench` that yields rows of the table."""
