"""One folder for each game: its messages, its view of an online session, and any offline play."""
