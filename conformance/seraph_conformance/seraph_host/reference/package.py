"""What the host knows about a package from its files alone."""

from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.seraph_host.reference.files import Files
from seraph_validator.core.values import as_text, names_at
from seraph_validator.dialects.seraph.hosting import Manifest

SKILL, WORKFLOW, RUNBOOK = "skills", "workflows", "runbooks"
MCP, MANAGED = "mcp_servers", "managed_connectors"
OBSERVER, CHANNEL = "observer_definitions", "channel_adapters"

# Connectors that are ready once their `config_fields` are filled in.
CONFIGURABLE = (
    MANAGED,
    "automation_triggers",
    "browser_providers",
    "memory_providers",
    "messaging_connectors",
    "node_adapters",
)
# Connectors of which one is active for each value of this field.
SELECTED_BY = {OBSERVER: "source_type", CHANNEL: "transport"}
CONNECTORS = (MCP, *CONFIGURABLE, *SELECTED_BY)
SWITCHABLE = (SKILL, WORKFLOW, *CONNECTORS)


@dataclass(frozen=True)
class Issue:
    code: str
    message: str
    contribution_type: str
    reference: str
    suggested_fix: str | None
    severity: str = "error"


@dataclass(frozen=True)
class LoadError:
    phase: str
    message: str


@dataclass(frozen=True)
class Part:
    """One contribution. Its `definition` is empty if the file is absent or malformed."""

    type: str
    reference: str
    definition: dict[Any, Any]
    tools: tuple[str, ...] = ()
    needs_network: bool = False
    permitted: bool = True
    has_issues: bool = False

    def text(self, key: str) -> str:
        return as_text(self.definition.get(key))

    def names(self, *route: str) -> list[str]:
        return [name for _, name in names_at(self.definition, *route)]

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def key(self) -> str:
        """What a switch is stored under. A name survives a move of the file; a renamed MCP server is a new one."""
        return f"{self.type}:{self.name if self.type in (SKILL, WORKFLOW, MCP) else self.reference}"

    @property
    def sound(self) -> bool:
        return bool(self.definition) and self.permitted and not self.has_issues

    @property
    def starts_on(self) -> bool:
        declared = self.definition.get("enabled")
        return self.type != MCP and (self.type not in CONFIGURABLE if declared is None else bool(declared))


@dataclass(frozen=True)
class Package:
    """A judged package. Its `manifest` is None if that file is absent or breaks the schema."""

    files: Files = field(repr=False)
    digest: str
    manifest_name: str
    manifest: Manifest | None = None
    parts: tuple[Part, ...] = ()
    issues: tuple[Issue, ...] = ()
    load_errors: tuple[LoadError, ...] = ()
    approval_boundaries: tuple[str, ...] = ()
    risk: str = "low"

    @property
    def id(self) -> str:
        return self.manifest.id if self.manifest else ""

    @property
    def version(self) -> str:
        return self.manifest.version if self.manifest else ""

    @property
    def faults(self) -> list[str]:
        issues = [f"{issue.reference}: {issue.message}" for issue in self.issues]
        return [error.message for error in self.load_errors] + issues

    def parts_of(self, *types: str) -> list[Part]:
        return [part for part in self.parts if part.type in types]
