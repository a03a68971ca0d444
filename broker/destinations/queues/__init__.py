"""Stored queues: a SEND waits in the store, and goes to one consumer."""
