"""The pool of connections that all HTTP targets of a process share."""

import ipaddress
import socket
import sys
import urllib.request
from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp

# NAT gateways drop a connection that is silent for as little as two minutes. TCP_KEEPALIVE is macOS's TCP_KEEPIDLE.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 20, "TCP_KEEPCNT": 5}
# For the database, the bus and the judge's processes.
_SPARE_FILES = 128


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        # The limits that matter are per model. This one only keeps the process from running out of files.
        connector=aiohttp.TCPConnector(limit=_most_connections(), ttl_dns_cache=60, socket_factory=_kept_alive),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection


def _most_connections() -> int:
    """Raises the limit on open files, which is often 256 or 1,024, as far as allowed. 0 means no limit."""
    if sys.platform == "win32":
        return 0
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return 0
    # macOS may report no hard limit and still refuse more than 10,240.
    for wanted in (10_240, 65_536):
        files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if files > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
                soft = files
    return max(soft - _SPARE_FILES, soft // 2)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for this URL. aiohttp's own look-up costs a thread per call."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
        local = address.is_loopback or address.is_unspecified
    except ValueError:
        local = host == "localhost" or host.endswith(".localhost")
    if local or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
