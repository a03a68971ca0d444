"""Recording the core's inputs, and replaying them. Like the core, it does no I/O."""
