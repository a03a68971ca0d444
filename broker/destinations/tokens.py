"""/app/refresh-token: a connection renews its JWT in place."""

import msgspec

from broker.access.authentication import Authenticator
from broker.destinations.handler import Connection, Handler
from broker.stomp.actions import Send
from broker.stomp.frames import Fault

REFRESH_TOKEN = "/app/refresh-token"


class TokenRenewal(msgspec.Struct):
    """A new JWT for the same `sub`."""

    token: str


class TokenHandler(Handler):
    """The RECEIPT says that the new token is in force."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator

    def accepts_send(self, destination: str) -> bool:
        return True

    def send(self, connection: Connection, send: Send) -> None:
        if connection.verified_user is None:
            raise Fault("token-refused", "This connection has no JWT to renew.")
        try:
            token = msgspec.json.decode(send.body.decode("utf-8-sig"), type=TokenRenewal).token
        except (ValueError, RecursionError) as error:
            raise Fault("token-refused", f'The body must be {{"token": "…"}}: {error}.') from None
        connection.wait_for(self._renew(connection, token.strip()))

    async def _renew(self, connection: Connection, token: str) -> None:
        identity = await self._authenticator.identify_jwt(token, connection.address)
        if identity.verified_user != connection.verified_user:
            raise Fault("token-refused", "The new JWT is for another `sub`. Connect again to change users.")
        connection.renew(identity)
