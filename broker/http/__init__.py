"""HTTP on the main port: the WebSocket upgrade, the routes and the static files."""
