"""What a connection asks of the broker, one at a time and in order."""

from msgspec import Struct

from broker.stomp.messages import Subscription


class Connect(Struct):
    headers: dict[str, str]
    reply: bytes  # the CONNECTED frame, if its credentials are good


class Subscribe(Struct):
    subscription: Subscription


class Unsubscribe(Struct):
    subscriptions: list[Subscription]


class Send(Struct, gc=False):
    destination: str
    headers: dict[str, str]
    body: bytes
    over_rate: int = 0  # how many in a row have passed the rate limit, which for a command is not fatal


class Reply(Struct):
    frame: bytes


class Disconnect(Struct):
    pass


Action = Connect | Subscribe | Unsubscribe | Send | Reply | Disconnect
