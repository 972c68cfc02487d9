"""Small programs that put one part of the product in a process of its own. Each prints JSON."""
