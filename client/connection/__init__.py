"""STOMP over a WebSocket, and reconnecting. Nothing here knows a game."""
