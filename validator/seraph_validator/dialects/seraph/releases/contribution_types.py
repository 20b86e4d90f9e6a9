"""The 23 types of file that a package can contribute. A new type is a schema, a row here and a starter."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

from seraph_validator.core.values import Fields
from seraph_validator.dialects.ratings import Cost
from seraph_validator.dialects.seraph.releases import derived

CATALOGUE = "catalogue"
WORKFLOW_TOOLS = "workflow_tools"


class ReferenceField(NamedTuple):
    """A field that holds the name of another contribution, or a list of such names."""

    path: str
    """Its keys, joined by dots."""
    target: str
    """The key of the type that a name must belong to, or `CATALOGUE` or `WORKFLOW_TOOLS`."""
    code: str | None = None
    """Seraph's issue code for a name that nothing has; None when its validator does not look."""
    must_be_enabled: bool = False


class ContributionType(NamedTuple):
    key: str
    """Its key under `contributes`."""
    root: str
    """The folder that its files must be in."""
    schema: str | None
    """Its schema's name within `seraph/`; None when the content is free."""
    code: str | None
    """Seraph's issue code for bad fields; None when its validator does not parse the file."""
    format: Literal["front matter", "yaml", "json", "text"] = "yaml"
    scan: Literal["none", "outside fences", "everywhere"] = "none"
    """Which lines Seraph's content scan reads."""
    has_unscanned_prompt: bool = False
    """Whether the model sees its text, though the scan reads none of it."""
    foreign_wrapper: str | None = None
    """The key under which a workspace, or another program, keeps many of these in one file."""
    unread_fields: tuple[str, ...] = ()
    """Keys of its schema that came later, and that this release ignores whatever they hold."""

    name_field: str = "name"
    name: Callable[[object, str, str], str] = derived.trimmed_name
    """From that field's value, the path and the body."""
    unique: Literal["first", "none"] | None = None
    """Who keeps a name that Seraph's validator finds twice; None when it does not compare names."""
    is_global: bool = False
    """Whether Seraph keeps one holder of a name among all packages, though its validator does not compare them."""
    slot_field: str | None = None
    """Only one enabled contribution is active for each value of this field."""
    references: tuple[ReferenceField, ...] = ()
    if_dangling: str = ""
    """What follows from a reference to nothing."""

    tools_used: Callable[[Fields], derived.ToolUses] = lambda fields: ()
    tools_required: Callable[[Fields], derived.ToolUses] = lambda fields: ()
    """Tools that must exist, but need no permission."""
    if_tool_unknown: str = "is never offered"
    own_needs: Callable[[Fields], Iterable[derived.Need]] = lambda fields: ()
    url_search: bool = False
    """Whether any network address in the file needs `permissions.network`."""
    network_unless: tuple[str, ...] | None = None
    """For types with `requires_network`: a field and its values for which that is false by default."""
    needs_checked_first: bool = False
    """Whether Seraph's validator checks the needs even of a file whose fields it refuses."""
    implied_boundary: str | None = None
    """It asks for approval without having to be declared."""
    rated_by_tools: bool = False
    """Whether its risk is that of its tools alone, whatever boundaries they cross."""
    has_config: bool = False
    """Whether Seraph reads `config_fields`."""
    passwords_need_boundary: bool = True
    loads_repeated_config_keys: bool = False

    is_tool: bool = False
    """Whether Seraph offers it as a tool."""
    is_server: bool = False
    """Whether Seraph connects to its `url`, with its `headers`, for tools."""
    is_connector: bool = False
    """Whether users set it up, and lose that when it is renamed."""
    after_renaming: str = ""
    """What they face then, if it is worse."""
    prompt_cost: Callable[[str, Fields, str], Cost] = derived.cost_on_use
    """From the name, the fields and the body."""

    @property
    def label(self) -> str:
        """What one of them is called in a sentence."""
        return self.key.removesuffix("s").replace("_", " ").replace("mcp", "MCP")

    @property
    def suffix(self) -> str:
        """The usual ending of its files. Seraph accepts any."""
        return {"yaml": ".yaml", "json": ".json"}.get(self.format, ".md")

    def fits(self, name: str) -> bool:
        """Whether a file's name ends as one of this type might."""
        return name.lower().endswith((".md", ".txt") if self.suffix == ".md" else (".yaml", ".yml", ".json"))


_row, _field = ContributionType, ReferenceField
_markdown = partial(
    _row, format="front matter", scan="outside fences", name=derived.exact_name, is_global=True, rated_by_tools=True
)
_connector = partial(_row, is_connector=True)
_configured = partial(_connector, has_config=True)

# fmt: off
ROWS = (
    _markdown("skills", "skills", "skill", "invalid_skill",
              references=(_field("requires.tools", WORKFLOW_TOOLS),), if_dangling="the skill is never active",
              tools_used=derived.required_tools, prompt_cost=derived.skill_cost),
    _markdown("workflows", "workflows", "workflow", "invalid_workflow",
              references=(_field("requires.skills", "skills", must_be_enabled=True),
                          _field("runtime_profile", "workflow_runtimes"), _field("output_surface", "canvas_outputs")),
              if_dangling="the workflow is never offered", is_tool=True,
              tools_used=derived.step_tools, tools_required=derived.required_tools, prompt_cost=derived.workflow_cost),
    _row("runbooks", "runbooks", "runbook", None,
         has_unscanned_prompt=True, name_field="id", name=derived.runbook_id, is_global=True,
         references=(_field("workflow", "workflows"), _field("starter_pack", "starter_packs")),
         if_dangling="the runbook is shown as blocked", prompt_cost=partial(derived.cost_on_use, field="command")),
    _row("starter_packs", "starter-packs", "starter-pack", None, "json",
         has_unscanned_prompt=True, foreign_wrapper="packs", is_global=True,
         references=(_field("skills", "skills"), _field("workflows", "workflows"), _field("install_items", CATALOGUE)),
         if_dangling="the starter pack never becomes ready",
         prompt_cost=partial(derived.cost_on_use, field="sample_prompt")),
    _row("provider_presets", "presets/provider", "provider-preset", "invalid_provider_preset"),
    _row("toolset_presets", "presets/toolset", "toolset-preset", "invalid_toolset_preset",
         references=(_field("include_mcp_servers", "mcp_servers", "missing_mcp_server_reference"),
                     _field("include_tools", WORKFLOW_TOOLS)),
         if_dangling="the preset cannot offer it", if_tool_unknown="cannot include it",
         tools_used=derived.included_tools, own_needs=derived.toolset_needs),
    _row("prompt_packs", "prompts", None, None, "text", "outside fences", name=derived.heading_name),
    _row("context_packs", "context", "context-pack", "invalid_context_pack",
         scan="everywhere", prompt_cost=partial(derived.cost_on_use, field="instructions")),
    _row("scheduled_routines", "routines", None, None),
    _connector("mcp_servers", "mcp", "mcp-server", "invalid_connector",
               foreign_wrapper="mcpServers", is_global=True, own_needs=derived.server_needs, url_search=True,
               is_server=True,
               after_renaming="Seraph leaves the old server registered, and users must enable the new one"),
    _configured("managed_connectors", "connectors/managed", "managed-connector", "invalid_connector", url_search=True,
                loads_repeated_config_keys=True,
                after_renaming="users must set it up again, and Seraph shows its stored secrets in clear"),
    _configured("memory_providers", "connectors/memory", "memory-provider", None,
                unique="first", network_unless=(), passwords_need_boundary=False),
    _configured("automation_triggers", "automation", "automation-trigger", "invalid_automation_trigger",
                unique="none", own_needs=derived.trigger_needs, network_unless=("trigger_type", "cron")),
    _configured("browser_providers", "connectors/browser", "browser-provider", "invalid_browser_provider",
                unique="first", network_unless=("provider_kind", "local")),
    _configured("messaging_connectors", "connectors/messaging", "messaging-connector", "invalid_messaging_connector",
                network_unless=(), implied_boundary="external_channel"),
    _connector("observer_definitions", "observers/definitions", "observer-definition", "invalid_observer_definition",
               slot_field="source_type", own_needs=derived.observer_needs),
    _connector("observer_connectors", "observers/connectors", "open-connector", "invalid_connector", url_search=True),
    _connector("channel_adapters", "channels", "channel-adapter", "invalid_channel_adapter",
               slot_field="transport", url_search=True, needs_checked_first=True),
    _row("canvas_outputs", "canvas", "canvas-output", "invalid_canvas_output", unique="first"),
    _row("workflow_runtimes", "runtimes", "workflow-runtime", "invalid_workflow_runtime", unique="first",
         references=(_field("default_output_surface", "canvas_outputs"),),
         if_dangling="workflows that rely on this default are never offered"),
    _row("speech_profiles", "speech", "speech-profile", "invalid_speech_profile"),
    _configured("node_adapters", "connectors/nodes", "node-adapter", "invalid_node_adapter",
                network_unless=("adapter_kind", "canvas"), implied_boundary="device_pairing"),
    _connector("workspace_adapters", "workspace", "open-connector", "invalid_connector", url_search=True),
)
# fmt: on
