"""WebSocket, SockJS and TCP: each adds and removes its framing, behind one interface."""
