"""Screens, text layout and prompts. Nothing here knows a game."""
