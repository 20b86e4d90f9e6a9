"""Web addresses. Nothing here looks a name up."""

import ipaddress
from urllib.parse import urlsplit

_LOCAL_ENDINGS = (".local", ".internal", ".localhost")


def http_host(url: str) -> str | None:
    """The host of an http or https address; None for anything else."""
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - raises on a malformed port
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") and " " not in (parts.hostname or "") else None


def is_private_host(host: str) -> bool:
    """Whether this host is on the user's own machine or network."""
    host = host.lower().rstrip(".")
    try:
        address = ipaddress.ip_address(_short_ipv4(host) if host[:1].isdigit() and ":" not in host else host)
    except (OSError, ValueError):
        return host == "localhost" or host.endswith(_LOCAL_ENDINGS)
    return address.is_loopback or address.is_private or address.is_link_local


def _short_ipv4(host: str) -> bytes:
    """Resolvers also take forms such as `127.1` and `0x7f000001`."""
    import socket

    return socket.inet_aton(host)
