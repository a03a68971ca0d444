"""A connection's life, and its limits."""
