"""The ASGI application: the routes, and how errors look on the wire."""

import os
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError

from seraph_conformance.seraph_host.reference import mcp_servers
from seraph_conformance.seraph_host.reference.api import (
    capabilities,
    connectors,
    extensions,
    governance,
    lifecycle,
    mcp,
    records,
    sources,
)
from seraph_conformance.seraph_host.reference.api.guard import RequestGuard
from seraph_conformance.seraph_host.reference.api.wire import AsciiJSONResponse
from seraph_conformance.seraph_host.reference.errors import RequestRefused, WorkspaceError
from seraph_conformance.seraph_host.reference.host import SeraphHost
from seraph_conformance.seraph_host.reference.judge import HOST_VERSION

# `connectors` has a fixed path that `/api/extensions/{extension_id}` would otherwise take.
ROUTES = (connectors, lifecycle, extensions, sources, governance, capabilities, mcp, records)


def create_app(
    workspace: str | os.PathLike[str], *, allowed_hosts: Iterable[str] = (), allowed_origins: Iterable[str] = ()
) -> FastAPI:
    """Return a host that keeps its state in `workspace`, which is created if need be.

    It answers to `localhost`, IP addresses and `allowed_hosts`, and to no web page outside `allowed_origins`.
    Raises `WorkspaceError` if the workspace is damaged, of a newer format or not writable.
    """
    app = FastAPI(
        title="Reference Seraph host",
        summary="The extension lifecycle API of Seraph, as implemented by seraph-kit.",
        version=HOST_VERSION,
        lifespan=_lifespan,
        default_response_class=AsciiJSONResponse,
        exception_handlers={RequestRefused: _refused, RequestValidationError: _malformed, WorkspaceError: _unavailable},
    )
    app.state.host = SeraphHost(Path(workspace))
    app.add_middleware(RequestGuard, hosts=tuple(allowed_hosts), origins=tuple(allowed_origins))
    app.add_api_route("/health", health, tags=["health"])
    for module in ROUTES:
        app.include_router(module.router)
    return app


async def health() -> dict[str, str]:
    """Answers whatever else the host is busy with."""
    return {"status": "ok"}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    threading.Thread(target=_reconnect, args=(app.state.host,), daemon=True).start()
    yield


def _reconnect(host: SeraphHost) -> None:
    with suppress(WorkspaceError):  # The next request reports it.
        with host.session() as session:
            servers = mcp_servers.by_name(session).values()
        host.connections.connect(*(server.endpoint for server in servers if server.enabled))


async def _refused(_: Request, refusal: RequestRefused) -> AsciiJSONResponse:
    return AsciiJSONResponse({"detail": refusal.detail}, refusal.status)


async def _malformed(_: Request, error: RequestValidationError) -> AsciiJSONResponse:
    # The offending input is withheld: it may hold a secret.
    detail = [{"type": each["type"], "loc": each["loc"], "msg": each["msg"], "input": None} for each in error.errors()]
    return AsciiJSONResponse({"detail": detail}, 422)


async def _unavailable(_: Request, error: WorkspaceError) -> AsciiJSONResponse:
    return AsciiJSONResponse({"detail": str(error)}, 503)
