"""What each destination does: a table from prefix to handler, and the handlers."""
