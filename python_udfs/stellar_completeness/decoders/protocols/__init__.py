"""The built-in sources. The catalogue finds every Source at the top level of these modules."""
