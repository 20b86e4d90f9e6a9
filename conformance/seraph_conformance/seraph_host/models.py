"""The least that a Seraph host must answer. Further fields are allowed, and can be read with `extra`."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel


def value_at(value: Any, *keys: str) -> Any:
    """What a JSON value holds under this path of keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Wire(BaseModel):
    """Values are never coerced: a host that answers "false" for false would mislead its other clients too."""

    model_config = ConfigDict(strict=True, frozen=True, extra="allow", use_attribute_docstrings=True)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        # A failed assertion prints its values, and further fields may hold a host's paths or secrets.
        return ((name, value) for name, value in super().__repr_args__() if name in type(self).model_fields)

    def extra(self, *keys: str) -> Any:
        """A further field, by its path of keys. None if the host does not give it."""
        return value_at(self.model_extra, *keys)


class Issue(Wire):
    """A defect in a package."""

    code: str
    """The kind of defect, such as `permission_mismatch`."""


class Health(Wire):
    """A connector's condition, in one shape for every type."""

    state: str
    """Such as `ready`, `disabled`, `requires_config`, `overridden` or `degraded`."""
    ready: bool
    """Whether the connector can be used now."""


class Contribution(Wire):
    """One file that a package's manifest declares."""

    type: str
    """The key under `contributes`, such as `skills`."""
    reference: str
    """The file's path inside the package."""
    enabled: bool | None = None
    """Whether it is switched on, if it has a switch."""


class Connector(Wire):
    """An MCP server, managed connector, observer or channel adapter."""

    type: str
    """The key under `contributes`, such as `mcp_servers`."""
    reference: str
    """The definition's path inside the package."""
    name: str | None = None
    """The name in the definition. Absent only when the definition cannot be read."""
    enabled: bool | None = None
    """Whether it is switched on. Absent only when the definition cannot be read."""
    status: str
    """Its state in its type's own words; a selected observer or adapter is `active`."""
    health: Health
    """Its condition."""


class Extension(Wire):
    """A package that the host knows."""

    id: str
    """As in the manifest."""
    version: str | None
    """As in the manifest; null for an entry made from loose files."""
    display_name: str
    """As in the manifest."""
    kind: str
    """As in the manifest."""
    trust: str
    """The trust level."""
    location: str
    """`workspace`, `bundled`, or `legacy` for an entry made from loose files."""
    status: str
    """`ready`, `degraded` or `quarantined`. A disabled package is still `ready`."""
    enabled: bool | None
    """True when every switchable part is on, false when one is off, null when there is none."""
    package_digest: str | None
    """An opaque digest of the content; null for an entry made from loose files."""
    config: dict[str, Any] = Field(repr=False)
    """The stored configuration, with secrets masked."""
    contributions: list[Contribution]
    """The declared files, in any order."""
    issues: list[Issue]
    """What is wrong with the package now."""


class ExtensionList(Wire):
    """The answer to GET /api/extensions."""

    extensions: list[Extension]
    """One entry for each id."""


class ExtensionReply(Wire):
    """The answer to inspect, install, update, enable and disable."""

    extension: Extension
    """The package as it now stands."""


class Configured(Wire):
    """A package, of which only the configuration need be given."""

    config: dict[str, Any] = Field(repr=False)
    """The stored configuration, with secrets masked."""


class ConfigureReply(Wire):
    """The answer to POST /api/extensions/{id}/configure."""

    extension: Configured
    """The package as it now stands."""


class LifecyclePlan(Wire):
    """What the host would do with a package."""

    mode: str
    """`new_install`, `up_to_date`, `update_workspace` or `workspace_override`."""
    recommended_action: str | None
    """`install`, `update` or `none`."""


class PackageResult(Wire):
    """The findings for a package that loaded."""

    issues: list[Issue]
    """Empty for a sound package."""


class Validation(Wire):
    """The answer to POST /api/extensions/validate."""

    ok: bool
    """True when there is no load error and no issue."""
    load_errors: list[Any]
    """Why the package could not be loaded."""
    results: list[PackageResult]
    """The findings, if it loaded."""
    extension_id: str | None = None
    """The manifest's id. Absent only when the package is not ok."""
    lifecycle_plan: LifecyclePlan | None = None
    """Absent only when the package is not ok."""
    package_digest: str | None = None
    """An opaque digest of the content. Absent only when the package is not ok."""

    @property
    def codes(self) -> list[str]:
        return sorted({issue.code for result in self.results for issue in result.issues})

    @property
    def action(self) -> str | None:
        return self.lifecycle_plan.recommended_action if self.lifecycle_plan else None


class Source(Wire):
    """The answer to GET and POST /api/extensions/{id}/source."""

    reference: str
    """The file's path inside the package."""
    content: str
    """Its text."""
    editable: bool
    """Whether a save would be considered."""


class ConnectorList(Wire):
    """The answer to GET /api/extensions/{id}/connectors."""

    connectors: list[Connector]
    """The package's connectors, of every type."""


class ConnectorReply(Wire):
    """The answer to POST /api/extensions/{id}/connectors/enabled."""

    connector: Connector
    """The connector as it now stands."""


class ConnectorTest(Wire):
    """The answer to POST /api/extensions/{id}/connectors/test."""

    status: str
    """Such as `ok`, `ready`, `disabled`, `auth_required` or `connection_failed`."""
    tools: list[str] | None = None
    """The names of the server's tools, after a good MCP test."""
    health: Health | None = None
    """The connector's condition, if the host adds it."""


class Gate(Wire):
    """Why a request is paused."""

    type: Literal["approval_required"]
    """Tells a pause from a refusal."""
    approval_id: str
    """The approval to decide. Once it is approved, the same request is sent again."""


class ApprovalRequired(Wire):
    """The answer to a request that waits for an approval."""

    detail: Gate
    """The approval that is needed."""


class PendingApproval(Wire):
    """An undecided approval. One that is not about a package has only the id."""

    id: str
    """As in the paused request's answer."""
    extension_id: str | None = None
    """The package's id."""
    action: str | None = None
    """Such as `install` or `enable`."""
    package_path: str | None = None
    """The package's path on the host."""
    package_digest: str | None = None
    """The digest of the content to be approved."""


class PendingApprovals(RootModel[list[PendingApproval]]):
    """The answer to GET /api/approvals/pending."""


class Skill(Wire):
    """A skill that the runtime has loaded."""

    name: str
    """As in its front matter."""
    enabled: bool
    """Whether it is switched on."""
    extension_id: str | None = None
    """The package that holds it, if one does."""


class Workflow(Skill):
    """A workflow that the runtime has loaded."""

    is_available: bool
    """Whether its tools, skills and permissions are all there."""


class SkillList(Wire):
    """The answer to GET /api/skills."""

    skills: list[Skill]
    """Disabled skills too."""


class WorkflowList(Wire):
    """The answer to GET /api/workflows."""

    workflows: list[Workflow]
    """Disabled workflows too."""


class SavedDraft(Wire):
    """The answer to POST /api/skills/save and /api/workflows/save."""

    file_path: str
    """Where the draft was written, on the host."""


class McpServer(Wire):
    """An MCP server that the host has registered."""

    name: str
    """Unique on the host."""
    url: str = Field(repr=False)
    """Its address."""
    enabled: bool
    """Whether it is switched on."""
    description: str | None = None
    """As in its definition."""
    auth_hint: str | None = None
    """As in its definition."""
    extension_id: str | None = None
    """The package that owns it, if one does."""


class McpServerList(Wire):
    """The answer to GET /api/mcp/servers."""

    servers: list[McpServer]
    """Packaged and manual servers."""


class AuditEvent(Wire):
    """An entry in the audit log."""

    event_type: str
    """Such as `integration_succeeded`, `integration_failed` or `approval_approved`."""
    tool_name: str | None = None
    """`extension:ID` for a package's event."""
    details: dict[str, Any] | None = Field(default=None, repr=False)
    """For a package's event: `action`, `name`, and `error` after a failure."""


class AuditEvents(RootModel[list[AuditEvent]]):
    """The answer to GET /api/audit/events, newest first."""


class LedgerItem(Wire):
    """An entry in the activity ledger."""

    kind: str
    """`extension` for a package's event."""
    status: str | None = None
    """`succeeded` or `failed` for a package's event."""
    metadata: dict[str, Any] | None = Field(default=None, repr=False)
    """The same as the audit event's `details`."""


class Ledger(Wire):
    """The answer to GET /api/activity/ledger."""

    items: list[LedgerItem]
    """Recent activity of every kind."""


WIRE_SCHEMAS: dict[str, type[BaseModel]] = {
    "seraph-approval-required": ApprovalRequired,
    "seraph-audit-events": AuditEvents,
    "seraph-configure": ConfigureReply,
    "seraph-connector": ConnectorReply,
    "seraph-connector-list": ConnectorList,
    "seraph-connector-test": ConnectorTest,
    "seraph-extension": ExtensionReply,
    "seraph-extension-list": ExtensionList,
    "seraph-ledger": Ledger,
    "seraph-mcp-server-list": McpServerList,
    "seraph-pending-approvals": PendingApprovals,
    "seraph-saved-draft": SavedDraft,
    "seraph-skill-list": SkillList,
    "seraph-source": Source,
    "seraph-validation": Validation,
    "seraph-workflow-list": WorkflowList,
}
