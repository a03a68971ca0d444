"""The ways in: thin adapters between sockets and the protocol."""
