"""The messages that all games share, in English and Korean."""
