"""Who subscribes to what."""

from broker.destinations.handler import Connection
from broker.stomp.messages import StompSubscription


class Subscribers(dict[str, dict[StompSubscription, Connection]]):
    """A handler's subscriptions by destination, or by another key. A key is here only while it has any."""

    def add(self, subscription: StompSubscription, connection: Connection, key: str = "") -> bool:
        """Returns whether this is the key's first."""
        group = self.setdefault(key or subscription.destination, {})
        group[subscription] = connection
        return len(group) == 1

    def remove(self, subscription: StompSubscription, key: str = "") -> bool:
        """Returns whether this was the key's last."""
        key = key or subscription.destination
        del self[key][subscription]
        if not self[key]:
            del self[key]
        return key not in self
