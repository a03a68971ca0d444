"""The session service: codes, seats, steps and deadlines, for any game."""
