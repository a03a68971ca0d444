"""The games' destinations: commands in, and states, events and refusals out."""
