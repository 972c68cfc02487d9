"""The same jobs done with other tools. Each prints its counts as JSON."""
