"""A typed client for a Seraph host. Reads return their value; changes return a `Reply` to judge."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from seraph_conformance.seraph_host import models
from seraph_conformance.seraph_host.connection import ConnectionLost, HttpConnection, HttpRequest, HttpResponse
from seraph_conformance.seraph_host.reply import Model, Reply, Value, approval_asked_by, parse
from seraph_conformance.seraph_host.sample_packages import RUN_PREFIX, SamplePackage

PackageOrId = SamplePackage | str
"""A package, or its id."""

EXTENSIONS = "/api/extensions"
MCP_SERVERS = "/api/mcp/servers"
NO_ROUTE = (404, 405, 501)
"""The statuses with which servers answer for a route that they do not have."""


def id_of(package: PackageOrId) -> str:
    return package if isinstance(package, str) else package.id


def route(package: PackageOrId, tail: str = "") -> str:
    """The path of a package's own route."""
    return f"{EXTENSIONS}/{quote(id_of(package), safe='')}{tail}"


def _extension(response: HttpResponse) -> models.Extension:
    return parse(response, models.ExtensionReply).extension


def _nothing(response: HttpResponse) -> None:
    return None


class HostClient:
    """One test's view of the host. It remembers what it makes there, and `clean_up` takes that away again.

    It knows only the approvals that its own requests raised, so it never decides anybody else's.
    """

    def __init__(self, connection: HttpConnection, *, disposable: bool = False) -> None:
        self.disposable = disposable
        self.history: list[HttpResponse] = []
        self.unanswered: list[HttpRequest] = []
        self.created_packages: set[str] = set()
        self._created_servers: set[str] = set()
        self._pending: dict[str, Reply[Any]] = {}
        self._approved_but_unused: list[Reply[Any]] = []
        self._deferred: list[Callable[[], object]] = []
        self._optional: set[int] = set()
        self._connection = connection

    def __repr__(self) -> str:
        return "<Seraph host>"

    def request(self, method: str, path: str, body: object = None) -> Reply[Any]:
        """Any other request. `body` is a JSON value, or text to send as it is."""
        return self._send(method, path, body, lambda response: response.json)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """For requests to routes that a host may lack: the check means the same without them."""
        first = len(self.history)
        yield
        self._optional.update(range(first, len(self.history)))

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Keep requests out of the history, and so out of a failure's evidence."""
        first = len(self.history)
        try:
            yield
        finally:
            del self.history[first:]

    def if_served(self, listing: Callable[[], Iterable[Value]]) -> list[Value]:
        """The entries of a list, or none if the host has no such route."""
        with self.optional():
            try:
                return list(listing())
            except AssertionError:
                if self.history and self.history[-1].status in NO_ROUTE:
                    return []
                raise

    def required_requests(self) -> list[HttpRequest]:
        return [response.request for index, response in enumerate(self.history) if index not in self._optional]

    # Packages

    def validate(self, package: SamplePackage | str) -> Reply[models.Validation]:
        """Validate a package, or a path on the host."""
        path = package if isinstance(package, str) else package.host_path
        if not path.strip("/\\. "):
            raise ValueError("the host searches a path recursively, so name one package's folder")
        files = "" if isinstance(package, str) else package.files_as_text()
        read = partial(parse, model=models.Validation)
        return self._send("POST", f"{EXTENSIONS}/validate", {"path": path}, read, package_files=files)

    def install(self, package: SamplePackage) -> Reply[models.Extension]:
        return self._install_or_update("install", package)

    def update(self, package: SamplePackage) -> Reply[models.Extension]:
        return self._install_or_update("update", package)

    def enable(self, package: PackageOrId) -> Reply[models.Extension]:
        return self._send("POST", route(package, "/enable"), None, _extension)

    def disable(self, package: PackageOrId) -> Reply[models.Extension]:
        return self._send("POST", route(package, "/disable"), None, _extension)

    def configure(self, package: PackageOrId, config: Mapping[str, Any]) -> Reply[models.Configured]:
        path, body = route(package, "/configure"), {"config": config}
        return self._send("POST", path, body, lambda response: parse(response, models.ConfigureReply).extension)

    def remove(self, package: PackageOrId) -> Reply[None]:
        reply = self._send("DELETE", route(package), None, _nothing, partial(self.remove, package))
        if reply.succeeded:
            self.created_packages.discard(id_of(package))
        return reply

    def govern(self, package: PackageOrId, action: str) -> Reply[Any]:
        """`review`, `quarantine`, `reentry` or `rollback`."""
        body = {} if action == "rollback" else {"reason": "A conformance test."}
        return self.request("POST", route(package, f"/{action}"), body)

    def scaffold(self, name: str, id: str, contribution_type: str = "skills") -> Reply[Any]:
        """Have the host write a package with one file of this type."""
        if RUN_PREFIX.match(id):
            self.created_packages.add(id)
        body = {"package_name": name, "display_name": name, "extension_id": id, "contributions": [contribution_type]}
        return self.request("POST", f"{EXTENSIONS}/scaffold", body)

    def extensions(self) -> list[models.Extension]:
        return self._get(EXTENSIONS, models.ExtensionList).extensions

    def inspect(self, package: PackageOrId) -> models.Extension:
        return self._get(route(package), models.ExtensionReply).extension

    def find(self, package: PackageOrId) -> models.Extension | None:
        """Like `inspect`, but None if the host does not know the id."""
        reply = self._send("GET", route(package), None, _extension)
        return None if reply.refused else reply.expect_success()

    # Sources

    def source(self, package: PackageOrId, reference: str) -> Reply[models.Source]:
        path = route(package, f"/source?{urlencode({'reference': reference})}")
        return self._send("GET", path, None, lambda response: parse(response, models.Source))

    def save_source(self, package: PackageOrId, reference: str, content: str) -> Reply[models.Source]:
        body = {"reference": reference, "content": content}
        return self._send("POST", route(package, "/source"), body, lambda response: parse(response, models.Source))

    def save_draft(self, kind: str, content: str, **fields: str) -> Reply[models.SavedDraft]:
        """Save one of the `skills` or `workflows`. No route takes a draft away again."""
        body = {"content": content, **fields}
        return self._send("POST", f"/api/{kind}/save", body, lambda response: parse(response, models.SavedDraft))

    # The runtime

    def skills(self) -> list[models.Skill]:
        return self._get("/api/skills", models.SkillList).skills

    def workflows(self) -> list[models.Workflow]:
        return self._get("/api/workflows", models.WorkflowList).workflows

    def switches(self, package: PackageOrId) -> dict[str, bool]:
        """Whether each of a package's skills and workflows is on, by name, as the runtime lists them."""
        listed = [*self.skills(), *self.workflows()]
        return {entry.name: entry.enabled for entry in listed if entry.extension_id == id_of(package)}

    def switch_by_name(self, kind: str, name: str, enabled: bool) -> Reply[Any]:
        """Switch one of the `skills` or `workflows`."""
        return self.request("PUT", f"/api/{kind}/{quote(name, safe='')}", {"enabled": enabled})

    def reload(self) -> None:
        """Make the host notice changes on its disk."""
        for kind in ("skills", "workflows"):
            self.request("POST", f"/api/{kind}/reload").expect_success()

    # Connectors

    def connectors(self, package: PackageOrId) -> dict[str, models.Connector]:
        """By reference."""
        listed = self._get(route(package, "/connectors"), models.ConnectorList).connectors
        return {connector.reference: connector for connector in listed}

    def connector(self, package: PackageOrId, reference: str) -> models.Connector:
        listed = self.connectors(package)
        if reference not in listed:
            raise AssertionError(f"Expected {reference} among the connectors of {id_of(package)}, but it is not there.")
        return listed[reference]

    def test_connector(self, package: PackageOrId, reference: str) -> Reply[models.ConnectorTest]:
        path = route(package, "/connectors/test")
        return self._send("POST", path, {"reference": reference}, lambda r: parse(r, models.ConnectorTest))

    def switch_connector(self, package: PackageOrId, reference: str, enabled: bool) -> Reply[models.Connector]:
        path, body = route(package, "/connectors/enabled"), {"reference": reference, "enabled": enabled}
        return self._send("POST", path, body, lambda response: parse(response, models.ConnectorReply).connector)

    def mcp_servers(self) -> dict[str, models.McpServer]:
        """By name."""
        return {server.name: server for server in self._get(MCP_SERVERS, models.McpServerList).servers}

    def add_mcp_server(self, name: str, url: str) -> Reply[None]:
        """Add a manual server, switched off."""
        if RUN_PREFIX.match(name) or name not in self.mcp_servers():
            self._created_servers.add(name)
        return self._send("POST", MCP_SERVERS, {"name": name, "url": url, "enabled": False}, _nothing)

    def remove_mcp_server(self, name: str) -> Reply[None]:
        reply = self._send("DELETE", f"{MCP_SERVERS}/{quote(name, safe='')}", None, _nothing)
        if reply.succeeded:
            self._created_servers.discard(name)
        return reply

    # Approvals and records

    def pending_approvals(self) -> list[models.PendingApproval]:
        return self._get("/api/approvals/pending?limit=100", models.PendingApprovals).root

    def decide(self, approval_id: str, decision: str) -> Reply[Any]:
        """`approve` or `deny`."""
        reply = self.request("POST", f"/api/approvals/{quote(approval_id, safe='')}/{decision}")
        paused = self._pending.pop(approval_id, None) if reply.succeeded else None
        if paused is not None and decision == "approve":
            self._approved_but_unused.append(paused)
        return reply

    def approve(self, approval_id: str) -> None:
        self.decide(approval_id, "approve").expect_success()

    def deny(self, approval_id: str) -> None:
        self.decide(approval_id, "deny").expect_success()

    def audit_events(self) -> list[models.AuditEvent]:
        """The newest hundred, newest first."""
        return self._get("/api/audit/events?limit=100", models.AuditEvents).root

    def ledger(self) -> list[models.LedgerItem]:
        return self._get("/api/activity/ledger?limit=200", models.Ledger).items

    # Cleaning up

    def defer(self, step: Callable[[], object]) -> None:
        """Run this at the start of the clean-up. The step that was deferred last runs first."""
        self._deferred.append(step)

    def clean_up(self) -> None:
        """A step that the host answers badly does not stop the others. A lost connection does."""
        for step in self._clean_up_steps():
            with suppress(AssertionError):
                step()

    def _clean_up_steps(self) -> Iterator[Callable[[], object]]:
        while self._deferred:
            yield self._deferred.pop()
        # An approval cannot be withdrawn, so the only way to be rid of one is to use it.
        unused, self._approved_but_unused = self._approved_but_unused, []
        yield from (reply.resend for reply in unused)
        yield from (partial(self._remove_created, id) for id in sorted(self.created_packages))
        while self._created_servers:
            yield partial(self.remove_mcp_server, self._created_servers.pop())
        yield from (partial(self.deny, approval_id) for approval_id in list(self._pending))

    def _remove_created(self, id: str) -> None:
        if self.remove(id).approved().status == 404:
            self.created_packages.discard(id)

    # Sending

    def _install_or_update(self, action: str, package: SamplePackage) -> Reply[models.Extension]:
        """Claim the id before sending, since even a 500 can install. An id that was there before is never claimed."""
        claimed = self.created_packages
        is_new = package.id not in claimed and (bool(RUN_PREFIX.match(package.id)) or not self._holds(package))
        if is_new:
            claimed.add(package.id)
        resend = partial(self._install_or_update, action, package)
        body, files = {"path": package.host_path}, package.files_as_text()
        reply = self._send("POST", f"{EXTENSIONS}/{action}", body, _extension, resend, files)
        if is_new and (reply.paused or reply.refused):
            claimed.discard(package.id)
        return reply

    def _holds(self, package: SamplePackage) -> bool:
        return any(each.id == package.id and each.location != "bundled" for each in self.extensions())

    def _get(self, path: str, model: type[Model]) -> Model:
        return self._send("GET", path, None, lambda response: parse(response, model)).expect_success()

    def _send(
        self,
        method: str,
        path: str,
        body: object,
        read: Callable[[HttpResponse], Value],
        resend: Callable[[], Reply[Value]] | None = None,
        package_files: str = "",
    ) -> Reply[Value]:
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        request = HttpRequest(method, path, text, package_files)
        try:
            response = self._connection.send(request)
        except ConnectionLost:
            self.unanswered.append(request)
            raise
        self.history.append(response)
        reply = Reply(response, read, resend or (lambda: self._send(method, path, body, read)), self.approve)
        if approval_id := approval_asked_by(response):
            self._pending[approval_id] = reply
        elif reply.succeeded:
            self._approved_but_unused = [each for each in self._approved_but_unused if each.response.request != request]
        return reply
