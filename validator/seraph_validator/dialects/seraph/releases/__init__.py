"""What a release of Seraph has. The reading and the checks know these tables only through the `Release` they get."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from seraph_validator.dialects.seraph.releases.contribution_types import ROWS, ContributionType
from seraph_validator.dialects.seraph.releases.signatures import Tool
from seraph_validator.dialects.seraph.releases.tools import MCP_PREFIX, MCP_TOOL, TOOLS, UNKNOWN_TOOL

MANIFEST_NAMES = ("manifest.yaml", "manifest.yml")
FORMAT_2_FOLDERS = ("adapters", "skills", "workflows", "prompts", "sources", "reports", "evals", "runbooks")
"""Each is also the key of `contributes` that lists its files."""
FIRST_PARTY_PREFIX = "seraph."


class Release(NamedTuple):
    versions: tuple[str, ...]
    """The published versions that have these rules, from the oldest."""
    manifest_schema: str
    types: Mapping[str, ContributionType]
    tools: Mapping[str, Tool]
    tool_aliases: Mapping[str, str]
    boundaries: frozenset[str]
    network_boundaries: tuple[str, ...]
    """Crossing one of these needs `permissions.network` too."""
    approval_boundaries: tuple[str, ...]
    """Installing a package that crosses one of these waits for approval."""
    core_packages: Mapping[str, Mapping[str, tuple[str, ...]]]
    """The names that every host already has, by package id and type."""
    bundled_workflow_tools: Mapping[str, tuple[str, ...]]
    """The tools that each bundled workflow's steps call, by the name of that workflow's own tool."""
    inactive_skills: tuple[str, ...]
    """Bundled skills that need a tool which a fresh host lacks."""
    default_mcp_servers: tuple[str, ...]
    catalogue_items: tuple[str, ...]
    has_packages: bool = True
    has_format_2: bool = False
    lacks_manifest_keys: tuple[tuple[str, ...], ...] = ()
    """Keys of the manifest's schema that came later."""
    checks_empty_boundaries: bool = True
    """If not, a manifest that declares no boundary may cross any."""
    refuses_local_servers: bool = True
    refuses_links: bool = False
    """Whether any link or special file fails a package, even one that stays inside it."""

    @property
    def has_governance(self) -> bool:
        """Whether `trust: verified` needs a signature."""
        return ("governance",) not in self.lacks_manifest_keys

    def canonical_name(self, tool: str) -> str:
        """The name that the manifest must permit for a tool that a contribution names."""
        return self.tool_aliases.get(tool.strip(), tool.strip())

    def tool(self, name: str) -> Tool:
        """What Seraph assumes about a tool, known to it or not."""
        name = self.canonical_name(name)
        return self.tools.get(name) or (MCP_TOOL if name.startswith(MCP_PREFIX) else UNKNOWN_TOOL)

    def type_of_folder(self, folder: str) -> ContributionType | None:
        """The type whose root appears anywhere in a folder's path. Seraph looks for no package there."""
        padded = f"/{folder}/"
        return next((row for row in self.types.values() if f"/{row.root}/" in padded), None)


# fmt: off
_ROUTINES = ("source-daily-review", "source-evidence-review", "source-goal-alignment", "source-progress-report",
             "source-progress-review")
_CATALOGUE_SKILLS = ("code-review", "daily-standup", "evening-journal", "goal-reflection", "moltbook",
                     "morning-intention", "web-briefing", "weekly-planner")
_STARTER_PACKS = ("daily-operator-rhythm", "research-briefing", "weekly-alignment", *_ROUTINES)
_MCP_SERVERS = ("github", "http-request")

DEFAULT_RELEASE = Release(
    versions=("2026.4.11", "2026.6.30"),
    manifest_schema="seraph/manifest",
    types=MappingProxyType({row.key: row for row in ROWS}),
    tools=MappingProxyType(TOOLS),
    tool_aliases=MappingProxyType({"shell_execute": "execute_code"}),
    boundaries=frozenset({"secret_read", "external_channel", "device_pairing", "unknown"}).union(
        *(tool.boundaries for tool in TOOLS.values())),
    network_boundaries=("external_read", "external_mcp"),
    approval_boundaries=("workspace_write", "sandbox_execution", "secret_management", "secret_read",
                         "secret_injection", "external_mcp"),
    core_packages=MappingProxyType({
        "seraph.core-capabilities": {
            "skills": (*_CATALOGUE_SKILLS, *_ROUTINES),
            "workflows": ("goal-snapshot-to-file", "web-brief-to-file"),
            "runbooks": tuple(f"runbook:{name}" for name in _STARTER_PACKS),
            "starter_packs": _STARTER_PACKS,
        },
        "seraph.core-channel-adapters": {"channel_adapters": ("browser-websocket", "native-notification")},
        "seraph.core-managed-connectors": {"managed_connectors": ("github-managed",)},
        "seraph.core-observer-sources": {"observer_definitions": ("time", "calendar", "git", "goals")},
    }),
    bundled_workflow_tools=MappingProxyType({"workflow_goal_snapshot_to_file": ("get_goals", "write_file"),
                                             "workflow_web_brief_to_file": ("web_search", "write_file")}),
    inactive_skills=("moltbook", "web-briefing"),
    default_mcp_servers=_MCP_SERVERS,
    catalogue_items=(*_CATALOGUE_SKILLS, *_MCP_SERVERS),
)
# fmt: on
