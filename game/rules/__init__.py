"""The games: pure rules, with no clock, no sockets and no global random."""
