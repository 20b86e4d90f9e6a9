"""Tells a host that will not let the suite in from one that refuses a request."""

from seraph_conformance.seraph_host.connection import HttpResponse
from seraph_conformance.seraph_host.models import value_at

_LOGIN = (
    "Newer releases of Seraph want a login cookie: get one from POST /api/auth/login, and pass it with "
    "--seraph-header='Cookie: NAME=VALUE'. Pass any other credentials with --seraph-header too."
)
_ORIGIN = (
    "Newer releases of Seraph want an Origin header from their OPERATOR_AUTH_ALLOWED_ORIGINS, and a Host that they "
    "allow: pass --seraph-header='Origin: http://localhost:3001', or whichever origin this host allows."
)
_NO_SECRET = (
    "Newer releases of Seraph answer so until they have a login secret. Give the host one and pass a login cookie with "
    "--seraph-header, or start it on loopback with OPERATOR_AUTH_LOCAL_NO_LOGIN=true. Pass an Origin header either way."
)
_BY_CODE = {
    "mutation_origin_required": _ORIGIN,
    "origin_forbidden": _ORIGIN,
    "host_forbidden": "The host does not answer to the name in --seraph-host: use its IP address, or allow that name.",
    "auth_not_configured": _NO_SECRET,
    "extension_metadata_unavailable": "The host gave up on reading its packages in time: try when it is less busy.",
}
_BY_STATUS = {
    401: f"{_LOGIN}\n{_ORIGIN}",
    403: f"{_ORIGIN}\n{_LOGIN}",
    407: "A proxy wants credentials: pass them with --seraph-header='Proxy-Authorization: VALUE'.",
    503: f"The host may still be starting, or be out of order. {_NO_SECRET}",
}


def access_advice(response: HttpResponse) -> str | None:
    """What to do, if this answer to a sound request may mean that the suite is locked out."""
    if response.status not in _BY_STATUS:
        return None
    detail = value_at(response.json, "detail")
    code = str(value_at(detail, "code") or detail)
    return _BY_CODE.get(code, _BY_STATUS[response.status])
