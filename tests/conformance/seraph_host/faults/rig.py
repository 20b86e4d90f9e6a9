"""A reference host, and the means to break it: from inside with patches, or from outside as an ASGI wrapper."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import anyio
import httpx
import yaml
from fastapi import Request, Response

from seraph_conformance.seraph_host.reference import approvals, catalog, connectors, judge

FAULTS = []


@dataclass(frozen=True)
class Fault:
    requirement: str
    symptom: str
    """Part of the check's message, which shows that it failed for this reason and not for another."""
    apply: Callable
    own_process: bool

    @property
    def name(self):
        return f"{self.requirement}-{self.apply.__name__}"


def fault(requirement, symptom, *, own_process=False):
    """Declare a function of a `Rig` as a way to break a requirement. In its own process, only patches apply."""

    def declare(apply):
        FAULTS.append(Fault(requirement, symptom, apply, own_process))
        return apply

    return declare


class Patches:
    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch
        catalog._bundled()  # Cached for the whole process, so it must never be filled by a faulty host.

    def wrap(self, real, wrapper):
        """Call `wrapper(real, ...)` in place of one of the host's functions or methods, wherever it is used."""

        def patched(*arguments, **options):
            return wrapper(real, *arguments, **options)

        owner, _, name = real.__qualname__.rpartition(".")
        modules = [each for key, each in list(sys.modules.items()) if key.startswith(judge.__package__)]
        places = [getattr(sys.modules[real.__module__], owner)] if owner else modules
        for place in places:
            if vars(place).get(name) is real:
                self.monkeypatch.setattr(place, name, patched)

    def stub(self, real, result=None):
        self.wrap(real, lambda *_, **__: result)

    def alter(self, real, change):
        """Pass what a function returns through `change`."""
        self.wrap(real, lambda real, *arguments, **options: change(real(*arguments, **options)))

    def misjudge(self, **fields):
        """Replace fields of every judged package; each is given as a function of the package."""
        self.alter(judge.judge, lambda package: replace(package, **{key: new(package) for key, new in fields.items()}))

    def overlook(self, code):
        self.misjudge(issues=lambda package: tuple(issue for issue in package.issues if issue.code != code))

    def misread_manifest(self, edit):
        def judging(real, files):
            try:
                manifest = yaml.safe_load(files["manifest.yaml"])
            except yaml.YAMLError:
                return real(files)
            edit(manifest)
            return real({**files, "manifest.yaml": yaml.safe_dump(manifest).encode()})

        self.wrap(judge.judge, judging)

    def ungate(self, ungated):
        self.wrap(approvals.require, lambda real, db, action, *rest: action == ungated or real(db, action, *rest))

    def unbind(self, ignored, only=None):
        """Leave `path`, `digest` or `scope` out of what an approval is tied to, for all actions or for one."""

        def fingerprint(real, action, path, digest, scope):
            bound = {"path": path, "digest": digest, "scope": scope}
            return real(action, **({**bound, ignored: ""} if only in (None, action) else bound))

        self.wrap(approvals.fingerprint_of, fingerprint)

    def misreport(self, status, as_status):
        self.alter(connectors.status_of, lambda found: (as_status, found[1]) if found[0] == status else found)


@dataclass(frozen=True)
class Call:
    rig: "Rig"
    method: str
    target: str
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)

    def forward(self, **changes):
        """Pass the request to the sound host, with these fields of its body replaced."""
        content = json.dumps({**self.body, **changes}) if changes else self.content
        return self.rig.send(self.method, self.target, content)

    def divert(self, action):
        return self.rig.send("POST", f"/api/extensions/{action}", self.content)


class Rig(Patches):
    """An ASGI application. Handlers are plain functions, each run in a thread."""

    def __init__(self, monkeypatch, app):
        super().__init__(monkeypatch)
        self.app, self.host = app, app.state.host
        self._handlers = {}

    def handle(self, route):
        """Decorate a function from a `Call` to a response. `route` is searched for in "METHOD /path"."""
        return lambda handler: self._handlers.setdefault(route, handler)

    def edit_answer(self, route, edit):
        @self.handle(route)
        def edited(call):
            if not (response := call.forward()).is_success:
                return response
            edit(body := response.json())
            return httpx.Response(response.status_code, json=body)

    def send(self, method, target, content=b""):
        transport = httpx.ASGITransport(self.app, raise_app_exceptions=False)
        headers = {"Content-Type": "application/json"}
        request = httpx.Request(method, f"http://127.0.0.1{target}", content=content, headers=headers)

        async def exchange():
            response = await transport.handle_async_request(request)
            await response.aread()
            return response

        return anyio.from_thread.run(exchange)

    def remove(self, extension_id):
        return self.send("DELETE", f"/api/extensions/{extension_id}")

    def sql(self, statement, *values):
        with self.host.session() as session:
            return [tuple(row) for row in session.db.execute(statement, values)]

    async def __call__(self, scope, receive, send):
        line = f"{scope.get('method')} {scope.get('path')}"
        handler = next((each for route, each in self._handlers.items() if re.search(route, line)), None)
        if handler is None or scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        call = Call(self, request.method, f"{request.url.path}?{request.url.query}", await request.body())
        response = await anyio.to_thread.run_sync(handler, call)
        return await Response(response.content, response.status_code)(scope, receive, send)
