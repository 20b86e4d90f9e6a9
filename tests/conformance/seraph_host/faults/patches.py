"""Patches of the reference Seraph host that several faults share."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import anyio
import httpx
import yaml
from fastapi import FastAPI, Request, Response

from seraph_conformance.seraph_host.reference import catalog, files, judge, plan
from seraph_conformance.seraph_host.reference.host import SeraphHost
from tests.conformance.faults import Patch, returns, skips, takes

VALIDATE, INSTALL, UPDATE = "POST .*/validate", "POST .*/install", "POST .*/update"
CONFIGURE = "POST .*/configure"
# The host caches these for the whole process, so they are read here, before any patch is in force.
BUNDLED = catalog._bundled()


@dataclass(frozen=True)
class Call:
    """A request that has been intercepted, with the means to put it, or any other, to the sound application."""

    host: SeraphHost
    application: Callable
    method: str
    target: str
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)

    def forward(self, **changes):
        """Pass the request on, with these fields of its body replaced."""
        content = json.dumps({**self.body, **changes}) if changes else self.content
        return self.send(self.method, self.target, content)

    def divert(self, action):
        return self.send("POST", f"/api/extensions/{action}", self.content)

    def remove(self, extension_id):
        return self.send("DELETE", f"/api/extensions/{extension_id}")

    def send(self, method, target, content=b""):
        transport = httpx.ASGITransport(self.application, raise_app_exceptions=False)
        headers = {"Content-Type": "application/json"}
        request = httpx.Request(method, f"http://127.0.0.1{target}", content=content, headers=headers)

        async def exchange():
            response = await transport.handle_async_request(request)
            await response.aread()
            return response

        return anyio.from_thread.run(exchange)

    def sql(self, statement, *values):
        with self.host.session() as session:
            return [tuple(row) for row in session.db.execute(statement, values)]


def handles(route, handler):
    """Let `handler(call)`, run in a thread, answer each request whose "METHOD /path" has a match for `route`."""

    async def serve(original, app, scope, receive, send):
        if scope["type"] != "http" or not re.search(route, f"{scope['method']} {scope['path']}"):
            return await original(app, scope, receive, send)
        request = Request(scope, receive)
        target = f"{request.url.path}?{request.url.query}"
        call = Call(app.state.host, partial(original, app), request.method, target, await request.body())
        response = await anyio.to_thread.run_sync(handler, call)
        return await Response(response.content, response.status_code)(scope, receive, send)

    return Patch(FastAPI, "__call__", serve)


def edits_answer(route, edit):
    """Let `edit(body)` change each successful answer in place."""

    def handler(call):
        response = call.forward()
        if not response.is_success:
            return response
        body = response.json()
        edit(body)
        return httpx.Response(response.status_code, json=body)

    return handles(route, handler)


def misjudges(field, new):
    """Replace a field of every judged package by `new(package)`."""
    return returns(judge, "judge", lambda package: replace(package, **{field: new(package)}))


def misreads_manifest(edit):
    """Let `edit(manifest)` change each manifest in place before it is judged."""

    def edited(package_files):
        try:
            manifest = yaml.safe_load(package_files["manifest.yaml"])
        except yaml.YAMLError:
            return package_files
        edit(manifest)
        return {**package_files, "manifest.yaml": yaml.safe_dump(manifest).encode()}

    return takes(judge, "judge", edited)


def recommends(action, for_mode):
    def change(found):
        return {**found, "recommended_action": action} if found["mode"] == for_mode else found

    return returns(plan, "lifecycle_plan", change)


def crashes_on_dangling_links(first=lambda host, package: None):
    def install(call):
        found, errors = files.read_files(Path(call.body["path"]))
        if not errors:
            return call.forward()
        first(call.host, judge.judge(found))
        return httpx.Response(500, text="Internal Server Error")

    return handles(INSTALL, install)


FOLLOWS_LINKS_ANYWHERE = Patch(
    files, "_problem", lambda original, target, parents: None if target.exists() else original(target, parents)
)
ACCEPTS_INVALID_PACKAGES = skips(plan, "raise_if_refused")
