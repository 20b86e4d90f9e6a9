"""Every route that the suite calls, with its request and the least that it must answer."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from seraph_conformance.seraph_host import models
from seraph_conformance.seraph_host.connection import HttpRequest


class _Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class PathRequest(_Body):
    path: str
    """A package's folder, on the host's file system. Nothing is uploaded."""


class ConfigRequest(_Body):
    config: dict[str, Any]
    """Any JSON object. A managed connector's values go under `managed_connectors`, then its name, then the field."""


class SourceRequest(_Body):
    reference: str
    """`manifest.yaml`, or a path that it declares."""
    content: str
    """The file's new text."""


class ConnectorRequest(_Body):
    reference: str
    """The definition's path inside the package."""


class SwitchRequest(_Body):
    enabled: bool
    """Whether to switch it on."""


class ConnectorSwitchRequest(SwitchRequest, ConnectorRequest):
    pass


class DraftRequest(_Body):
    content: str
    """The text of the skill or workflow."""
    file_name: str | None = None
    """A plain file name. The host chooses one if there is none."""


class NewServerRequest(SwitchRequest):
    name: str
    """Unique on the host."""
    url: str
    """The server's address."""


class ServerChangeRequest(_Body):
    """A field that is left out keeps its value."""

    url: str | None = None
    enabled: bool | None = None
    description: str | None = None


class TokenRequest(_Body):
    token: str
    """The bearer token to send to the server."""


class ReasonRequest(_Body):
    reason: str
    """Why the operator does this."""


class RollbackRequest(_Body):
    """An empty object, for the revision before the last update."""


class ScaffoldRequest(_Body):
    package_name: str
    """Names the package's folder."""
    display_name: str
    extension_id: str
    contributions: list[str]
    """The types of which it gets one file each, such as `skills`."""


@dataclass(frozen=True)
class ApiRoute:
    name: str
    line: str
    """The method and the path, with `{name}` for each parameter."""
    summary: str
    body: type[BaseModel] | None = None
    answer: type[BaseModel] | None = None
    """None if the suite asks for no particular fields in every such answer."""
    query: str | None = None
    can_pause: bool = False

    @property
    def method(self) -> str:
        return self.line.split()[0]

    @property
    def path(self) -> str:
        return self.line.split()[1]

    def matches(self, request: HttpRequest) -> bool:
        return bool(re.fullmatch(re.sub(r"{\w+}", "[^/]+", self.line), str(request).partition("?")[0]))


_ALL, _ONE, _SERVERS = "/api/extensions", "/api/extensions/{id}", "/api/mcp/servers"
_REPLY = models.ExtensionReply

# fmt: off
ROUTES = (
    ApiRoute("health", "GET /health", "Answer at once, whatever else is going on"),
    ApiRoute("channel_routing", f"GET {_ALL}/channel-routing", "List the selected adapters, as `active_adapters`"),
    ApiRoute("validate", f"POST {_ALL}/validate", "Judge a package, and plan its install or update",
             PathRequest, models.Validation),
    ApiRoute("install", f"POST {_ALL}/install", "Copy a package into the workspace",
             PathRequest, _REPLY, can_pause=True),
    ApiRoute("update", f"POST {_ALL}/update", "Replace an installed package", PathRequest, _REPLY, can_pause=True),
    ApiRoute("list", f"GET {_ALL}", "List the packages", answer=models.ExtensionList),
    ApiRoute("inspect", f"GET {_ONE}", "Show one package", answer=_REPLY),
    ApiRoute("remove", f"DELETE {_ONE}", "Remove a package, with its config and switches", can_pause=True),
    ApiRoute("enable", f"POST {_ONE}/enable", "Switch every part of a package on", answer=_REPLY, can_pause=True),
    ApiRoute("disable", f"POST {_ONE}/disable", "Switch every part of a package off", answer=_REPLY, can_pause=True),
    ApiRoute("configure", f"POST {_ONE}/configure", "Store a package's configuration",
             ConfigRequest, models.ConfigureReply, can_pause=True),
    ApiRoute("read_source", f"GET {_ONE}/source", "Read the manifest or a declared file",
             answer=models.Source, query="reference"),
    ApiRoute("save_source", f"POST {_ONE}/source", "Replace the manifest, a skill or a workflow",
             SourceRequest, models.Source, can_pause=True),
    ApiRoute("list_connectors", f"GET {_ONE}/connectors", "List a package's connectors", answer=models.ConnectorList),
    ApiRoute("test_connector", f"POST {_ONE}/connectors/test", "Test a connector; a failed test is still a 2xx",
             ConnectorRequest, models.ConnectorTest),
    ApiRoute("switch_connector", f"POST {_ONE}/connectors/enabled", "Switch one connector",
             ConnectorSwitchRequest, models.ConnectorReply, can_pause=True),
    ApiRoute("list_skills", "GET /api/skills", "List the loaded skills", answer=models.SkillList),
    ApiRoute("list_workflows", "GET /api/workflows", "List the loaded workflows", answer=models.WorkflowList),
    ApiRoute("reload_skills", "POST /api/skills/reload", "Notice skills that have changed on disk"),
    ApiRoute("reload_workflows", "POST /api/workflows/reload", "Notice workflows that have changed on disk"),
    ApiRoute("save_skill", "POST /api/skills/save", "Keep a draft skill", DraftRequest, models.SavedDraft),
    ApiRoute("save_workflow", "POST /api/workflows/save", "Keep a draft workflow", DraftRequest, models.SavedDraft),
    ApiRoute("switch_skill", "PUT /api/skills/{name}", "Switch one skill", SwitchRequest, can_pause=True),
    ApiRoute("switch_workflow", "PUT /api/workflows/{name}", "Switch one workflow", SwitchRequest, can_pause=True),
    ApiRoute("list_servers", f"GET {_SERVERS}", "List packaged and manual MCP servers", answer=models.McpServerList),
    ApiRoute("add_server", f"POST {_SERVERS}", "Add a manual MCP server", NewServerRequest),
    ApiRoute("edit_server", f"PUT {_SERVERS}/{{name}}", "Change a manual MCP server", ServerChangeRequest),
    ApiRoute("remove_server", f"DELETE {_SERVERS}/{{name}}", "Remove a manual MCP server"),
    ApiRoute("test_server", f"POST {_SERVERS}/{{name}}/test", "Test a manual MCP server"),
    ApiRoute("set_token", f"POST {_SERVERS}/{{name}}/token", "Give a manual MCP server a token", TokenRequest),
    ApiRoute("list_approvals", "GET /api/approvals/pending", "List the undecided approvals",
             answer=models.PendingApprovals, query="limit"),
    ApiRoute("approve", "POST /api/approvals/{approval_id}/approve", "Let a paused request through when it is resent"),
    ApiRoute("deny", "POST /api/approvals/{approval_id}/deny", "Deny a paused request; the first decision is final"),
    ApiRoute("audit", "GET /api/audit/events", "List the newest audit events",
             answer=models.AuditEvents, query="limit"),
    ApiRoute("ledger", "GET /api/activity/ledger", "List recent activity", answer=models.Ledger, query="limit"),
    ApiRoute("refresh_observers", "POST /api/observer/refresh", "Run the observers, and audit `active_source_types`"),
    ApiRoute("history", f"GET {_ONE}/lifecycle", "List what was done to a package, as `lifecycle.events`"),
    ApiRoute("review", f"POST {_ONE}/review", "Record a review; answers with `review.reviewed_digest` and `receipt`",
             ReasonRequest),
    ApiRoute("quarantine", f"POST {_ONE}/quarantine", "Switch a package off until its re-entry",
             ReasonRequest, can_pause=True),
    ApiRoute("reentry", f"POST {_ONE}/reentry", "Lift a quarantine, and switch nothing on", ReasonRequest),
    ApiRoute("rollback", f"POST {_ONE}/rollback", "Restore the previous revision", RollbackRequest, can_pause=True),
    ApiRoute("scaffold", f"POST {_ALL}/scaffold", "Write a new package into the workspace",
             ScaffoldRequest, can_pause=True),
)
# fmt: on


def route_name(request: HttpRequest) -> str | None:
    return next((route.name for route in ROUTES if route.matches(request)), None)
