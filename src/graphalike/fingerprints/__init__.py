"""Fixed-length descriptions of graphs."""
