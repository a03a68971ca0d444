"""What crosses the wire: the DTOs, the error codes, and the rules for people's text."""
