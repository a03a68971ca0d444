"""Games on a broker."""
