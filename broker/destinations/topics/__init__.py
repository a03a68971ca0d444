"""Topics: a SEND goes to every subscriber."""
