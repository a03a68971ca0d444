"""Plain topics: a SEND goes to whoever is subscribed at that moment."""
