"""Addresses of servers."""

import ipaddress


def is_loopback(address: str) -> bool:
    """Whether only this machine can be at the other end of `host:port`."""
    host = address.rpartition(":")[0]
    if host.lower() == "localhost" or address.startswith("unix:"):
        return True
    try:
        return ipaddress.ip_address(host.removeprefix("[").removesuffix("]")).is_loopback
    except ValueError:
        return False
