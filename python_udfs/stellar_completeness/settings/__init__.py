"""What a user tells a run: its vars, URLs and files of rows."""
