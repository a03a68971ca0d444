"""Any game that is not built in."""
