"""Finding a room, getting into it, and its chat."""
