"""Which MCP addresses the host accepts: those that Seraph does, and loopback, where a test server can listen."""

from ipaddress import ip_address

from seraph_validator.core.addresses import http_host, is_private_host


def address_problem(url: str) -> str | None:
    """Judge the address as written. No name is looked up, and the address is not quoted: it may hold a token."""
    host = http_host(url)
    if not host:
        return "the address must be an http or https URL"
    if is_private_host(host) and not _is_loopback(host):
        return "the address is in a private network"
    return None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
