"""What Seraph derives from a contribution: its name, tools, needs and prompt cost. Each type's row picks from these."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from posixpath import basename, splitext
from typing import Literal, NamedTuple

from seraph_validator.core.values import Fields, Route, as_mapping, as_text, mappings_at, names_at, slug
from seraph_validator.dialects.ratings import Cost, tokens

WORKFLOW_TOOL_PREFIX = "workflow_"
# Seraph gives every workflow's tool five more inputs, for resuming a run. They come to 702 characters.
_WORKFLOW_CONTROL_TOKENS = 176
# The language server relates a whole tree after each edit, and so asks for the same names again.
_TREE_NAMES = 32_768

ToolUses = Iterable[tuple[Route, str]]


class Need(NamedTuple):
    """One permission that a contribution needs, and why."""

    kind: Literal["tool", "boundary", "network"]
    name: str
    """The tool or boundary; `network` for the network."""
    cause: str
    """A noun phrase, such as "the tool `web_search`"."""
    route: Route
    """Where the cause stands in the contribution's file."""
    checked: bool = True
    """Whether Seraph's own validator checks it. If not, the lack shows only in a running Seraph."""
    is_whole_file: bool = False
    """Whether the cause is the contribution itself, not one of its parts."""
    setting: str = ""
    """The config key that Seraph adds, if that is the cause."""
    if_unmet: str = "the connector installs, but its own switch refuses to enable it"
    """For a need that Seraph's validator does not check."""

    @property
    def grant(self) -> tuple[str, str]:
        return self.kind, self.name


@lru_cache(maxsize=_TREE_NAMES)
def file_stem(path: str) -> str:
    return splitext(basename(path))[0]


@lru_cache(maxsize=_TREE_NAMES)
def workflow_tool_name(name: str) -> str:
    return WORKFLOW_TOOL_PREFIX + (slug(name, "_") or "workflow")


def trimmed_name(written: object, path: str, body: str) -> str:
    return as_text(written)


def exact_name(written: object, path: str, body: str) -> str:
    return written if isinstance(written, str) else ""


def runbook_id(written: object, path: str, body: str) -> str:
    return as_text(written) or f"runbook:{slug(file_stem(path)) or 'runbook'}"


def heading_name(written: object, path: str, body: str) -> str:
    """From a heading that comes before any prose, or else from the file's name."""
    for line in filter(None, map(str.strip, body.splitlines())):
        if not line.startswith(("#", "-", "*")):
            break
        if line.startswith("#") and (title := line.lstrip("#").strip()):
            return slug(title)
    return slug(file_stem(path))


def required_tools(fields: Fields) -> ToolUses:
    return names_at(fields, "requires", "tools")


def included_tools(fields: Fields) -> ToolUses:
    return names_at(fields, "include_tools")


def step_tools(fields: Fields) -> ToolUses:
    steps = mappings_at(fields, "steps")
    return [((*route, "tool"), name) for route, step in steps if (name := as_text(step.get("tool")))]


def toolset_needs(fields: Fields) -> Iterator[Need]:
    for route, name in names_at(fields, "execution_boundaries"):
        yield Need("boundary", name, "this toolset preset", route, is_whole_file=True)
    for route, name in names_at(fields, "include_mcp_servers"):
        yield Need("boundary", "external_mcp", f"the MCP server `{name}`", route)


def server_needs(fields: Fields) -> Iterator[Need]:
    yield Need("boundary", "external_mcp", "an MCP server", ("url",), checked=False, is_whole_file=True)


def observer_needs(fields: Fields) -> Iterator[Need]:
    if as_text(fields.get("source_type")) == "calendar":
        yield Need("network", "network", "a `calendar` observer", ("source_type",))


def trigger_needs(fields: Fields) -> Iterator[Need]:
    keys = [as_text(field.get("key")) for _, field in mappings_at(fields, "config_fields")]
    if as_text(fields.get("trigger_type")) == "webhook" and "signing_secret" not in keys:
        cause = "the signing secret that every webhook gets"
        yield Need("boundary", "secret_management", cause, ("trigger_type",), checked=False, setting="signing_secret")


def cost_on_use(name: str, fields: Fields, body: str, field: str | None = None) -> Cost:
    """The body, and the text in `field`, are sent only when the contribution is used."""
    return Cost(0, tokens(body + as_text(field and fields.get(field))))


def skill_cost(name: str, fields: Fields, body: str) -> Cost:
    """Seraph puts every active skill into the system prompt whole."""
    marker = " [user-invocable]" if fields.get("user_invocable") else ""
    return Cost(tokens(f"### Skill: {name}{marker}\n{body}") if name or body else 0, 0)


def workflow_cost(name: str, fields: Fields, body: str) -> Cost:
    """Seraph offers every active workflow as a tool."""
    inputs = {
        key: {"type": spec.get("type", "string"), "description": spec.get("description", ""), "nullable": False}
        for key, spec in as_mapping(fields.get("inputs")).items()
        if isinstance(spec, dict)
    }
    tool = f"{workflow_tool_name(name)}: {as_text(fields.get('description'))}\n{inputs}"
    return Cost(tokens(tool) + _WORKFLOW_CONTROL_TOKENS if fields else 0, tokens(body + as_text(fields.get("result"))))
