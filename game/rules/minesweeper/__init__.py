"""Minesweeper: the minefield, the logic that reads it, and the duel that is played on it."""
