"""The 23 kinds of file that a package can contribute. A new kind is a schema and a row here."""

from __future__ import annotations

from typing import Literal, NamedTuple

Format = Literal["front matter", "yaml", "json", "text"]
Scan = Literal["none", "outside fences", "everywhere"]


class ContributionType(NamedTuple):
    key: str
    """Its key under `contributes`."""
    root: str
    """The folder that its files must be in."""
    schema: str | None
    """Its schema's name within `seraph/`; None when the content is free."""
    code: str | None
    """Seraph's issue code for bad fields; None when its validator does not parse the file."""
    format: Format = "yaml"
    scan: Scan = "none"
    """Which lines Seraph's content scan reads."""
    url_search: bool = False
    """Whether any network address in the file needs `permissions.network`."""
    network_unless: tuple[str, ...] | None = None
    """For types with `requires_network`: a field and its values for which that is false by default."""
    unique: Literal["first", "none"] | None = None
    """Who keeps a name that Seraph's validator finds twice; None when it does not compare names."""

    @property
    def label(self) -> str:
        """What one of them is called in a sentence."""
        return self.key.removesuffix("s").replace("_", " ").replace("mcp", "MCP")

    @property
    def suffix(self) -> str:
        """The usual ending of its files. Seraph accepts any."""
        return {"yaml": ".yaml", "json": ".json"}.get(self.format, ".md")


_Row = ContributionType
_ROWS = (
    _Row("skills", "skills", "skill", "invalid_skill", "front matter", "outside fences"),
    _Row("workflows", "workflows", "workflow", "invalid_workflow", "front matter", "outside fences"),
    _Row("runbooks", "runbooks", "runbook", None),
    _Row("starter_packs", "starter-packs", "starter-pack", None, "json"),
    _Row("provider_presets", "presets/provider", "provider-preset", "invalid_provider_preset"),
    _Row("toolset_presets", "presets/toolset", "toolset-preset", "invalid_toolset_preset"),
    _Row("prompt_packs", "prompts", None, None, "text", "outside fences"),
    _Row("context_packs", "context", "context-pack", "invalid_context_pack", scan="everywhere"),
    _Row("scheduled_routines", "routines", None, None),
    _Row("mcp_servers", "mcp", "mcp-server", "invalid_connector", url_search=True),
    _Row("managed_connectors", "connectors/managed", "managed-connector", "invalid_connector", url_search=True),
    _Row("memory_providers", "connectors/memory", "memory-provider", None, network_unless=(), unique="first"),
    _Row(
        "automation_triggers",
        "automation",
        "automation-trigger",
        "invalid_automation_trigger",
        network_unless=("trigger_type", "cron"),
        unique="none",
    ),
    _Row(
        "browser_providers",
        "connectors/browser",
        "browser-provider",
        "invalid_browser_provider",
        network_unless=("provider_kind", "local"),
        unique="first",
    ),
    _Row(
        "messaging_connectors",
        "connectors/messaging",
        "messaging-connector",
        "invalid_messaging_connector",
        network_unless=(),
    ),
    _Row("observer_definitions", "observers/definitions", "observer-definition", "invalid_observer_definition"),
    _Row("observer_connectors", "observers/connectors", "open-connector", "invalid_connector", url_search=True),
    _Row("channel_adapters", "channels", "channel-adapter", "invalid_channel_adapter", url_search=True),
    _Row("canvas_outputs", "canvas", "canvas-output", "invalid_canvas_output", unique="first"),
    _Row("workflow_runtimes", "runtimes", "workflow-runtime", "invalid_workflow_runtime", unique="first"),
    _Row("speech_profiles", "speech", "speech-profile", "invalid_speech_profile"),
    _Row(
        "node_adapters",
        "connectors/nodes",
        "node-adapter",
        "invalid_node_adapter",
        network_unless=("adapter_kind", "canvas"),
    ),
    _Row("workspace_adapters", "workspace", "open-connector", "invalid_connector", url_search=True),
)

TYPES = {row.key: row for row in _ROWS}
MANIFEST_NAMES = ("manifest.yaml", "manifest.yml")


def type_of_folder(folder: str) -> ContributionType | None:
    """The type whose root appears anywhere in a folder's path. Seraph looks for no package there."""
    padded = f"/{folder}/"
    return next((row for row in _ROWS if f"/{row.root}/" in padded), None)
