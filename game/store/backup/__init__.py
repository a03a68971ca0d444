"""Backup and restore, through the contracts that every store has."""
