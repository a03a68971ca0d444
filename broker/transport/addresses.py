"""Whose connection it is, and how other machines reach this one."""

import socket
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

EVERY_INTERFACE = ("0.0.0.0", "::")


class Address(NamedTuple):
    """Where a client connects from."""

    name: str  # what the limits count by: an IPv4 address, or an IPv6 /64, which one host may own
    is_local: bool
    is_forwarded: bool  # by any proxy, trusted or not


@lru_cache(maxsize=1024)
def address_of(host: str, is_forwarded: bool = False) -> Address:
    ip = _parse(host)
    if ip is None:
        return Address("unknown", False, is_forwarded)
    whole = ip.version == 4 or ip.is_loopback
    name = str(ip if whole else IPv6Network((int(ip), 64), strict=False))
    return Address(name, ip.is_loopback, is_forwarded)


class Proxies:
    """The proxies whose X-Forwarded-For is believed."""

    def __init__(self, trusted: Iterable[str]) -> None:
        self._networks = [ip_network(each, strict=False) for each in trusted]

    def trusts(self, host: str) -> bool:
        ip = _parse(host) if self._networks else None
        return ip is not None and any(ip in network for network in self._networks)

    def client_of(self, host: str, forwarded_for: str) -> str:
        """The nearest hop that is not a trusted proxy. Earlier hops could be forged."""
        hops = [hop.strip() for hop in forwarded_for.split(",") if hop.strip()]
        while hops and self.trusts(host):
            host = hops.pop()
        return host


def is_loopback(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost") or address_of(host).is_local


def is_ip_address(host: str) -> bool:
    return _parse(host) is not None


def lan_address() -> str | None:
    """The address of the interface that leads out. Connecting a UDP socket sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(("192.0.2.1", 9))  # reserved for documentation
        except OSError:
            return None
        return str(probe.getsockname()[0])


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _parse(host: str) -> IPv4Address | IPv6Address | None:
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:  # some proxies add the port
        host = host.partition(":")[0]
    try:
        ip = ip_address(host)
    except ValueError:
        return None
    return (ip.ipv4_mapped or ip) if isinstance(ip, IPv6Address) else ip
