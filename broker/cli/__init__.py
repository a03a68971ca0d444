"""`python -m broker`: its flags, variables, banner and signals."""
