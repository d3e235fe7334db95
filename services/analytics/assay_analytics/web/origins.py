"""Keeps other sites from using a visitor's browser against the server."""

import ipaddress
import re
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from assay.errors import DeniedError, InputError
from assay.messages import msg


def host_names(listed: str) -> set[str]:
    """Of ASSAY_HTTP_HOSTS. Only the name counts of an entry that has a scheme, a port or a path."""
    names = set()
    for entry in listed.replace(",", " ").split():
        name = _host(entry if "://" in entry else f"//{entry}")
        if not (re.fullmatch(r"[a-z0-9_.-]+", name) or _is_ip_address(name)):
            raise InputError(
                f'ASSAY_HTTP_HOSTS: "{entry[:80]}" is not a host name. List each in full and in ASCII, such as '
                "assay.example.org."
            )
        names.add(name)
    return names


def check_origin(headers: Mapping[str, str], hosts: Collection[str]) -> None:
    """Refuse a request that a browser made for another origin. Other programs send neither header."""
    if site := headers.get("Sec-Fetch-Site"):
        own = site == "same-origin"
    elif origin := headers.get("Origin"):
        # Browsers send Sec-Fetch-Site only over TLS and to loopback.
        own = origin.partition("://")[2] == headers.get("Host") or _host(origin) in hosts
    else:
        own = True
    if not own:
        raise DeniedError(
            msg(
                "Only Assay's own page may call this server. Behind a proxy, pass the Host header on, or put the "
                "proxy's name in ASSAY_HTTP_HOSTS."
            )
        )


def check_host(headers: Mapping[str, str], hosts: Collection[str]) -> None:
    """For a request without a token: a site that points its own name at this server is its own origin."""
    # A proxy may have rewritten Host, but not Origin.
    for url in (f"//{headers.get('Host', '')}", *filter(None, [headers.get("Origin")])):
        host = _host(url)
        if host != "localhost" and host not in hosts and not _is_ip_address(host):
            raise DeniedError(
                msg(
                    'Without a token, this server does not answer to the name "{host}". Use its IP address or '
                    "localhost, or add the name to ASSAY_HTTP_HOSTS.",
                    host=host[:80],
                )
            )


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
