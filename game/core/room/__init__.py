"""What a room has besides its game: options, a door, chat, and all that it hands to its next game."""
