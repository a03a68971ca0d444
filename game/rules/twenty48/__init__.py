"""2048: one board, a bot that plays it, and the race that the broker hosts."""
