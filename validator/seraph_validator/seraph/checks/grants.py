"""Tools that do not exist, and needs that the manifest does not grant."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.engine.fixes import Declare
from seraph_validator.engine.problems import Problem
from seraph_validator.engine.spelling import Vocabulary
from seraph_validator.engine.wording import counted, quote, series
from seraph_validator.rules import Rule
from seraph_validator.rules import seraph_packages as rules
from seraph_validator.rules.seraph_contributions import STEP_TOOL
from seraph_validator.seraph.names import WORKFLOW_TOOL_PREFIX
from seraph_validator.seraph.permissions import Need, needed, tool_needs, tools_used
from seraph_validator.seraph.tools import ALIASES, BOUNDARIES, MCP_PREFIX, TOOLS, canonical_name
from seraph_validator.seraph.values import names_at

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.engine.check import Check
    from seraph_validator.engine.problems import Route
    from seraph_validator.seraph.contribution import ContributionSource
    from seraph_validator.seraph.manifest import ManifestSource

_CODE = "permission_mismatch"
_CONDITIONAL_TOOLS = {
    "http_request": "exists only while an MCP server supplies it, such as Seraph's optional `http-request`",
    "delegate_task": "exists only while delegation is switched on, and by default it is off",
}


class _Grant(NamedTuple):
    key: str
    rule: Rule
    plural: str


_GRANTS = {
    "tool": _Grant("tools", rules.UNDECLARED_TOOL, "tools"),
    "boundary": _Grant("execution_boundaries", rules.UNDECLARED_BOUNDARY, "boundaries"),
    "network": _Grant("network", rules.UNDECLARED_NETWORK, ""),
}


def check_grants(check: Check, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    if check.options.reference:
        for source in sources:
            _check_as_seraph(check, manifest, source)
        return
    reported: set[str] = set()
    for source in sources:
        _check_tools_exist(check, manifest, source, reported)
    for kind, grant in _GRANTS.items():
        if not manifest.doubts("permissions", grant.key):
            _check_kind(check, manifest, sources, kind, reported)


def _check_as_seraph(check: Check, manifest: ManifestSource, source: ContributionSource) -> None:
    """One finding for each file and kind of need, in the files that Seraph's validator gets that far with."""
    if not source.loads and source.kind.key != "channel_adapters":
        return
    unmet = [need for need in source.model.needs if need.checked and not manifest.model.permissions.grants(need)]
    for kind in _GRANTS:
        if needs := [need for need in unmet if need.kind == kind]:
            check.add(_undeclared(manifest, source, needs), _CODE, source.listing.details)


def _check_kind(
    check: Check, manifest: ManifestSource, sources: list[ContributionSource], kind: str, reported: set[str]
) -> None:
    """A permission that is missing is one mistake, however many files need it."""
    granted = manifest.model.permissions
    held = set(granted.tools if kind == "tool" else granted.execution_boundaries)
    users: dict[str, list[tuple[ContributionSource, Need]]] = {}
    for source in sources:
        for need in source.model.needs if kind != "network" or not granted.network else ():
            if need.kind == kind and (kind == "network" or need.name not in held) and not source.is_flawed(*need.route):
                users.setdefault(need.name, []).append((source, need))
    if kind != "network":
        _check_spelling(check, manifest, kind, users, reported)
    by_file: dict[ContributionSource, list[Need]] = {}
    for uses in users.values():
        source, need = next((use for use in uses if use[1].checked), uses[0])
        by_file.setdefault(source, []).append(need)
    for source, needs in by_file.items():
        problem = _undeclared(manifest, source, needs)
        if others := len({user for need in needs for user, _ in users[need.name]}) - 1:
            problem = problem._replace(hint=f"{problem.hint} (also for {counted(others, 'other file')})")
        check.add(problem, _CODE if any(need.checked for need in needs) else None, source.listing.details)


def _undeclared(manifest: ManifestSource, source: ContributionSource, needs: list[Need]) -> Problem:
    first, grant = needs[0], _GRANTS[needs[0].kind]
    names, route = needed(needs, first.kind), ("permissions", grant.key)
    listed = series(names, "and")
    if first.kind == "network":
        message = f"{first.cause} needs the network, which the manifest does not allow"
        hint = f"set `permissions.network` to `true` in {manifest.path}"
        fix = Declare(manifest.path, route, True, "allowed the network")
    else:
        what = f"the {grant.plural if names[1:] else first.kind} {listed}"
        cause = first.cause if len({need.cause for need in needs}) == 1 else f"this {source.kind.label}"
        message = f"{cause} needs {what}, which the manifest does not declare"
        if first.kind == "tool":
            message = f"the manifest does not permit {what}"
        hint = f"add {listed} to `permissions.{grant.key}` in {manifest.path}"
        fix = Declare(manifest.path, route, names, f"added {what} to the permissions")
    if not any(need.checked for need in needs):
        message += ", so the connector can be installed but not enabled"
    return Problem(grant.rule, source.document.at(*first.route), message, hint, fix)


def _check_spelling(
    check: Check,
    manifest: ManifestSource,
    kind: str,
    users: dict[str, list[tuple[ContributionSource, Need]]],
    reported: set[str],
) -> None:
    """A declared name that nearly matches a real one. It accounts for that one's being missing from `users`."""
    grant, real = _GRANTS[kind], TOOLS if kind == "tool" else BOUNDARIES
    for route, name in names_at(manifest.fields, "permissions", grant.key):
        if name in real or name.startswith((MCP_PREFIX, WORKFLOW_TOOL_PREFIX)):
            continue
        meant = ALIASES.get(name) or _vocabulary(kind).typo_of(name)
        place = manifest.document.at(*route)
        if meant in users:
            source, need = users.pop(meant)[0]
            message = f"{quote(source.path)} needs the {kind} {quote(meant)}, and {quote(name)} does not grant it"
            fix = manifest.document.rewrite(route, meant, f"changed the {kind} {quote(name)} to {quote(meant)}")
            problem = Problem(grant.rule, place, message, f"write {quote(meant)}", fix)
            check.add(problem, _CODE if need.checked else None, source.listing.details)
        elif meant and name not in reported and name not in ALIASES:
            message = f"Seraph has no {kind} named {quote(name)}, so this grants nothing"
            check.report(rules.UNKNOWN_PERMISSION, place, message, f"did you mean {quote(meant)}?")


def _check_tools_exist(check: Check, manifest: ManifestSource, source: ContributionSource, reported: set[str]) -> None:
    used = {name for _, name in tools_used(source.kind.key, source.fields)}
    supplied = (MCP_PREFIX,) if source.kind.key == "workflows" else (MCP_PREFIX, WORKFLOW_TOOL_PREFIX)
    for route, written in _tool_mentions(source):
        name = canonical_name(written)
        if name.startswith(supplied) or (name in TOOLS and name not in _CONDITIONAL_TOOLS) or source.is_flawed(*route):
            continue
        place, is_first = source.document.at(*route), name not in reported
        reported.add(name)
        if name not in TOOLS:
            # Its needs are a guess until the name is settled, so they are not reported besides.
            source.doubt(route)
        if is_first and name in TOOLS:
            message = f"the tool {quote(name)} {_CONDITIONAL_TOOLS[name]}"
            check.report(rules.CONDITIONAL_TOOL, place, message, "tell operators so in the package's description")
        elif is_first:
            is_refused = name in used and not all(map(manifest.model.permissions.grants, tool_needs(name)))
            check.add(
                _unknown_tool(source, route, name, is_refused), _CODE if is_refused else None, source.listing.details
            )


def _tool_mentions(source: ContributionSource) -> Iterator[tuple[Route, str]]:
    yield from tools_used(source.kind.key, source.fields)
    if source.kind.key == "workflows":
        yield from names_at(source.fields, "requires", "tools")


def _unknown_tool(source: ContributionSource, route: Route, name: str, is_refused: bool) -> Problem:
    place = source.document.at(*route)
    if name.startswith(WORKFLOW_TOOL_PREFIX):
        message = "a workflow cannot call another workflow, so this one is never offered"
        return Problem(STEP_TOOL, place, message, "copy that workflow's steps here")
    otherwise = "correct the name, unless an MCP server supplies the tool"
    if is_refused:
        otherwise += ": then add it to `permissions.tools`, and `unknown` to the boundaries"
    outcome = "cannot include it" if source.kind.key == "toolset_presets" else "is never offered"
    message = f"Seraph has no tool named {quote(name)}, so the {source.kind.label} {outcome}"
    hint = _vocabulary("tool").hint(name, otherwise)
    return Problem(rules.UNKNOWN_TOOL, place, message, hint)


@cache
def _vocabulary(kind: str) -> Vocabulary:
    return Vocabulary(TOOLS if kind == "tool" else sorted(BOUNDARIES))
