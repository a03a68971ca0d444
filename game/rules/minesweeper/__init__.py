"""Minesweeper: the minefield, the logic that reads it, and the games that are played on it."""
