"""Each game's view of a session, any offline play, and what the views share."""
