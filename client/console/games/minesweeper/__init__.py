"""Minesweeper, offline and on a broker."""
