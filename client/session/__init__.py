"""A seat at a game: its commands, its state and its updates."""
