"""Playing in a room on a broker: showing its updates, and running what the player types."""
