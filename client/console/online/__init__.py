"""Reaching a broker, and getting a seat there or getting it back."""
