"""Finding, checking and describing the installed games."""
