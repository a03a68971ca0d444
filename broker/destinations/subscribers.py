"""Who subscribes to what."""

from broker.destinations.handler import Connection
from broker.stomp.messages import Subscription


class Subscribers(dict[str, dict[Subscription, Connection]]):
    """A handler's subscriptions, under keys of its choice. A key is present only while it has any."""

    def add(self, key: str, subscription: Subscription, connection: Connection) -> bool:
        """Returns whether this is the key's first."""
        group = self.setdefault(key, {})
        group[subscription] = connection
        return len(group) == 1

    def remove(self, key: str, subscription: Subscription) -> bool:
        """Returns whether this was the key's last."""
        del self[key][subscription]
        if not self[key]:
            del self[key]
        return key not in self
