"""The console: menus, games and saved files, on top of the library."""
