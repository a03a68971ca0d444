"""The pure core: a session and an input give a step. No clock, log or I/O. Only it calls a game."""
