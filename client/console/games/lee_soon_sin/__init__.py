"""Lee Soon Sin, the coin game."""
