"""STOMP 1.0, 1.1 and 1.2 with no I/O: bytes and a time go in, actions and bytes come out."""
