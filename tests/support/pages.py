"""A broker's HTTP routes, as a test reads them."""

import http.client
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families


class Page(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def fetch(broker, path, method="GET", headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", broker.port, timeout=15)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Page(response.status, response.headers, response.read())
    finally:
        connection.close()


def metrics(broker):
    """Each sample's value, by its name and then its labels' values."""
    families = text_string_to_metric_families(fetch(broker, "/metrics").body.decode())
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def refusals_by_limit(broker):
    samples = metrics(broker).items()
    return {key[1]: value for key, value in samples if key[0] == "turtleship_limit_refusals_total"}
