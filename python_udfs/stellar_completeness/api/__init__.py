"""The HTTP API. Every answer is read from the latest published run."""
