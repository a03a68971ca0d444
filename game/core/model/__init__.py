"""The core's values: a session, the inputs that it takes, and the step that each gives."""
