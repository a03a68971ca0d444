"""2048, offline and as a race."""
