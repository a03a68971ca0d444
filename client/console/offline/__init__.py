"""Games that need no broker."""
