"""What contributions need, what a manifest grants, and what follows for risk and approval."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from seraph_validator.core.values import Fields, Route, as_mapping, as_text, leaves, mappings_at, names_at
from seraph_validator.dialects.ratings import Risk, highest_risk
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES, ContributionType
from seraph_validator.dialects.seraph.releases.tools import canonical_name, tool

NETWORK_BOUNDARIES = ("external_read", "external_mcp")
APPROVAL_BOUNDARIES = (
    "workspace_write",
    "sandbox_execution",
    "secret_management",
    "secret_read",
    "secret_injection",
    "external_mcp",
)
# These ask for approval without having to be declared.
IMPLIED_BOUNDARIES = {"messaging_connectors": "external_channel", "node_adapters": "device_pairing"}

_PASSWORD_TYPES = {"managed_connectors", "automation_triggers", "browser_providers", *IMPLIED_BOUNDARIES}
_NETWORK_TRANSPORTS = {"http", "https", "sse", "streamable-http", "websocket", "ws", "wss"}
_URL_KEYS = {"url", "base_url", "endpoint"}
_URL_SCHEMES = ("http://", "https://", "ws://", "wss://")

Grant = tuple[str, str]


class Permissions(NamedTuple):
    """A manifest's `permissions`, normalised."""

    tools: tuple[str, ...] = ()
    execution_boundaries: tuple[str, ...] = ()
    data_access: tuple[str, ...] = ()
    mutation_rights: tuple[str, ...] = ()
    audit_events: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    network: bool = False

    def granted(self) -> set[Grant]:
        """A need is met when its `grant` is among these."""
        names = {"tool": self.tools, "boundary": self.execution_boundaries, "network": ("network",) * self.network}
        return {(kind, name) for kind in names for name in names[kind]}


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
    """Whether Seraph's own validator checks it. If not, the lack shows only when the connector is enabled."""

    @property
    def grant(self) -> Grant:
        return self.kind, self.name


def derive_needs(type_key: str, fields: object) -> tuple[Need, ...]:
    """Everything that one contribution needs, from its parsed content. Malformed parts are passed over."""
    kind, mapping = TYPES[type_key], as_mapping(fields)
    needs = [need for route, name in tools_used(type_key, mapping) for need in tool_needs(name, route)]
    if kind.url_search:
        needs += _addresses(fields)
    needs += _own_needs(kind, mapping)
    needs += _network_default(kind, mapping)
    if type_key in _PASSWORD_TYPES:
        needs += _passwords(type_key, mapping)
    return tuple(needs)


def tools_used(type_key: str, fields: Fields) -> Iterable[tuple[Route, str]]:
    """The tools that count towards a contribution's permissions, as written."""
    if type_key == "skills":
        return names_at(fields, "requires", "tools")
    if type_key == "toolset_presets":
        return names_at(fields, "include_tools")
    steps = mappings_at(fields, "steps") if type_key == "workflows" else ()
    return [((*route, "tool"), name) for route, step in steps if (name := as_text(step.get("tool")))]


def tool_needs(name: str, route: Route = ()) -> Iterator[Need]:
    cause = f"the tool `{name}`"
    yield Need("tool", canonical_name(name), cause, route)
    for boundary in tool(name).boundaries:
        yield from _boundary(boundary, cause, route)


def _boundary(name: str, cause: str, route: Route, checked: bool = True) -> Iterator[Need]:
    yield Need("boundary", name, cause, route, checked)
    if name in NETWORK_BOUNDARIES:
        yield Need("network", "network", cause, route, checked)


def _own_needs(kind: ContributionType, fields: Fields) -> Iterator[Need]:
    if kind.key == "toolset_presets":
        for route, name in names_at(fields, "execution_boundaries"):
            yield from _boundary(name, "this toolset preset", route)
        for route, name in names_at(fields, "include_mcp_servers"):
            yield from _boundary("external_mcp", f"the MCP server `{name}`", route)
    elif kind.key == "mcp_servers":
        yield from _boundary("external_mcp", "an MCP server", ("url",), checked=False)
    elif kind.key == "observer_definitions" and as_text(fields.get("source_type")) == "calendar":
        yield Need("network", "network", "a `calendar` observer", ("source_type",))


def _network_default(kind: ContributionType, fields: Fields) -> Iterator[Need]:
    if kind.network_unless is None:
        return
    declared, checked = fields.get("requires_network"), kind.code is not None
    key, *exempt = kind.network_unless or ("name",)
    value = as_text(fields.get(key))
    if declared is True:
        yield Need("network", "network", "`requires_network: true`", ("requires_network",), checked)
    elif declared is None and value not in exempt:
        yield Need("network", "network", f"the `{value}` {kind.label}", (key,), checked)


def _passwords(type_key: str, fields: Fields) -> Iterator[Need]:
    config_fields = list(mappings_at(fields, "config_fields"))
    for route, field in config_fields:
        if as_text(field.get("input")) == "password":
            cause = f"the password field `{as_text(field.get('key'))}`"
            yield Need("boundary", "secret_management", cause, (*route, "input"), checked=False)
    is_webhook = type_key == "automation_triggers" and as_text(fields.get("trigger_type")) == "webhook"
    if is_webhook and all(as_text(field.get("key")) != "signing_secret" for _, field in config_fields):
        cause = "the signing secret that every webhook gets"
        yield Need("boundary", "secret_management", cause, ("trigger_type",), checked=False)


def _addresses(fields: object) -> Iterator[Need]:
    for route, value in leaves(fields):
        key, text = str(route[-1]).lower() if route else "", as_text(value).lower()
        if key == "transport" and text in _NETWORK_TRANSPORTS:
            yield Need("network", "network", f"the `{text}` transport", route)
        elif key in _URL_KEYS and text.startswith(_URL_SCHEMES):
            yield Need("network", "network", f"the address in `{route[-1]}`", route)


def needed(needs: Iterable[Need], kind: str) -> tuple[str, ...]:
    """The distinct names of one kind of need, in order of first use."""
    return tuple(dict.fromkeys(need.name for need in needs if need.kind == kind))


def least_permissions(needs: Iterable[Need]) -> Permissions:
    """The smallest permissions that grant every need."""
    needs = list(needs)
    return Permissions(needed(needs, "tool"), needed(needs, "boundary"), network=bool(needed(needs, "network")))


def contribution_risk(type_key: str, needs: tuple[Need, ...]) -> Risk:
    risks = [tool(name).risk for name in needed(needs, "tool")]
    if type_key in IMPLIED_BOUNDARIES:
        risks.append("medium")
    if type_key not in ("skills", "workflows") and set(needed(needs, "boundary")) & set(APPROVAL_BOUNDARIES):
        risks.append("high")
    return highest_risk(risks)


def approval_at_use(risk: Risk, needs: Iterable[Need]) -> Literal["mcp_policy", "high_risk", "never"]:
    """When Seraph asks the user before a contribution acts."""
    if "external_mcp" in needed(needs, "boundary"):
        return "mcp_policy"
    return "high_risk" if risk == "high" else "never"


def lifecycle_boundaries(declared: Permissions, type_keys: Iterable[str], needs: Iterable[Need]) -> tuple[str, ...]:
    """The boundaries for which installing or updating waits for approval; empty when it does not.

    Enabling waits too, unless `secret_management` is the only one.
    """
    reasons = [name for name in needed(needs, "boundary") if name in APPROVAL_BOUNDARIES]
    reasons += [IMPLIED_BOUNDARIES[key] for key in type_keys if key in IMPLIED_BOUNDARIES]
    if not reasons:
        granted = [*declared.execution_boundaries, *(name for each in declared.tools for name in tool(each).boundaries)]
        reasons = [name for name in granted if name in APPROVAL_BOUNDARIES]
    return tuple(dict.fromkeys(reasons))
