"""Hosts for testing the suite itself: the reference host, as it is or with its answers rewritten."""

import json
from contextlib import closing, contextmanager
from dataclasses import dataclass

from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.connection import HttpConnection
from seraph_conformance.seraph_host.reference import create_app
from seraph_conformance.seraph_host.reference.serve import running
from seraph_conformance.seraph_host.sample_packages import PackageBuilder

HANG_UP = object()
"""As a body: close the connection in the middle of the answer."""


@dataclass
class Answer:
    """A request, and its response for a test to change. `body` is a JSON value, or bytes to send as they are."""

    method: str
    path: str
    headers: dict
    status: int
    body: object


def rewriting(app, rewrite):
    async def wrapper(scope, receive, send):
        if scope["type"] != "http":
            return await app(scope, receive, send)
        messages = []

        async def collect(message):
            messages.append(message)

        await app(scope, receive, collect)
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        body = json.loads(b"".join(message["body"] for message in messages[1:]))
        answer = Answer(scope["method"], scope["path"], headers, messages[0]["status"], body)
        rewrite(answer)
        await send({"type": "http.response.start", "status": answer.status, "headers": []})
        if answer.body is HANG_UP:
            return None
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        return await send({"type": "http.response.body", "body": content})

    return wrapper


@dataclass
class LiveHost:
    url: str
    operator: HostClient
    """A client that is not the suite's. Its answers are rewritten too."""
    packages: PackageBuilder
    """Builds packages whose names do not have a run's prefix."""

    @property
    def option(self):
        return f"--seraph-host={self.url}"

    def listings(self):
        paths = ("/api/extensions", "/api/mcp/servers", "/api/approvals/pending", "/api/skills", "/api/workflows")
        return {path: self.operator.request("GET", path).result() for path in paths}


@contextmanager
def live_host(folder, rewrite=None):
    app = create_app(folder / "workspace")
    own = folder / "operator"
    own.mkdir()
    with (
        running(rewriting(app, rewrite) if rewrite else app) as url,
        closing(HttpConnection(url, {}, 60)) as connection,
    ):
        yield LiveHost(url, HostClient(connection), PackageBuilder(own, str(own), "operator"))
