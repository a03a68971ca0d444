"""What the console keeps between runs, in the user's state directory."""
