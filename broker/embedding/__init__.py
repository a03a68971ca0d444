"""A broker inside another program: `Broker`, and the pytest fixture."""
