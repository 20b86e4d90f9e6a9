"""What contributions need, what a manifest grants, and what follows for risk and approval."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seraph_validator.core.values import Fields, Route, as_mapping, as_text, leaves, mappings_at
from seraph_validator.dialects.ratings import Risk, highest_risk
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.contribution_types import ContributionType
from seraph_validator.dialects.seraph.releases.derived import Need

COMMAS_HINT = "separate the names with plain commas"
_NETWORK_TRANSPORTS = {"http", "https", "sse", "streamable-http", "websocket", "ws", "wss"}
_URL_KEYS = {"url", "base_url", "endpoint"}
_URL_SCHEMES = ("http://", "https://", "ws://", "wss://")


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

    def granted(self) -> set[tuple[str, str]]:
        """A need is met when its `grant` is among these."""
        names = {
            "tool": self.tools,
            "boundary": self.execution_boundaries,
            "network": ["network"] if self.network else [],
        }
        return {(kind, name) for kind in names for name in names[kind]}

    def unmet(self, needs: Iterable[Need], release: Release) -> list[Need]:
        granted, checks_boundaries = self.granted(), self.execution_boundaries or release.checks_empty_boundaries
        return [need for need in needs if need.grant not in granted and (checks_boundaries or need.kind != "boundary")]


def derive_needs(release: Release, row: ContributionType, value: object) -> tuple[Need, ...]:
    """Everything that one contribution needs, from its parsed content. Malformed parts are passed over."""
    fields = as_mapping(value)
    needs = [need for route, name in row.tools_used(fields) for need in tool_needs(release, name, route)]
    if row.url_search:
        needs += _addresses(value)
    needs += _network_default(row, fields)
    if row.has_config and row.passwords_need_boundary:
        for route, key in password_fields(fields):
            needs.append(Need("boundary", "secret_management", f"the password field `{key}`", route, checked=False))
    return (*needs, *_with_network(release, row.own_needs(fields)))


def tool_needs(release: Release, name: str, route: Route = ()) -> Iterator[Need]:
    cause = f"the tool `{name}`"
    yield Need("tool", release.canonical_name(name), cause, route, is_whole_file=True)
    yield from _with_network(release, (Need("boundary", each, cause, route) for each in release.tool(name).boundaries))
    # A running Seraph knows its own workflows, where its validator does not.
    inner = (each for tool in release.bundled_workflow_tools.get(name, ()) for each in release.tool(tool).boundaries)
    unchecked = Need("boundary", "", cause, route, checked=False, if_unmet="Seraph refuses to install the package")
    yield from _with_network(release, (unchecked._replace(name=each) for each in inner))


def password_fields(fields: Fields) -> Iterator[tuple[Route, str]]:
    for route, field in mappings_at(fields, "config_fields"):
        if as_text(field.get("input")) == "password":
            yield (*route, "input"), as_text(field.get("key"))


def _with_network(release: Release, needs: Iterable[Need]) -> Iterator[Need]:
    for need in needs:
        yield need
        if need.name in release.network_boundaries:
            yield need._replace(kind="network", name="network")


def _network_default(row: ContributionType, fields: Fields) -> Iterator[Need]:
    if row.network_unless is None:
        return
    declared, checked = fields.get("requires_network"), row.code is not None
    key, *exempt = row.network_unless or ("name",)
    value = as_text(fields.get(key))
    if declared is True:
        yield Need("network", "network", "`requires_network: true`", ("requires_network",), checked)
    elif declared is None and value not in exempt:
        yield Need("network", "network", f"the `{value}` {row.label}", (key,), checked, is_whole_file=True)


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


def contribution_risk(release: Release, row: ContributionType, needs: tuple[Need, ...]) -> Risk:
    if not needs and not row.implied_boundary:
        return "low"
    risks = [release.tool(name).risk for name in needed(needs, "tool")]
    if row.implied_boundary:
        risks.append("medium")
    if not row.rated_by_tools and any(name in release.approval_boundaries for name in needed(needs, "boundary")):
        risks.append("high")
    return highest_risk(risks)


def run_together(item: str) -> list[str]:
    """The names in a list item that lacks its commas, or has full-width ones; empty for a single name."""
    names = re.findall(r"[^\s,;\uff0c\u3001]+", item)
    return names if names[1:] else []
