"""Needs that the manifest does not grant."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Rule, reworded
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.values import as_mapping, names_at
from seraph_validator.core.wording import counted, quote, series
from seraph_validator.dialects.seraph.checks.tool_use import MISMATCH_CODE, tool_diagnostics
from seraph_validator.dialects.seraph.model.permissions import COMMAS_HINT, needed, run_together
from seraph_validator.dialects.seraph.reading.source import ContributionSource, ManifestSource, PackageSource
from seraph_validator.dialects.seraph.releases.derived import WORKFLOW_TOOL_PREFIX, Need
from seraph_validator.dialects.seraph.releases.tools import MCP_PREFIX
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.results import Declare

_Use = tuple[ContributionSource, Need]


class _Kind(NamedTuple):
    key: str
    """Its key under `permissions`."""
    rule: Rule
    plural: str


_KINDS = {
    "tool": _Kind("tools", rules.UNDECLARED_TOOL, "tools"),
    "boundary": _Kind("execution_boundaries", rules.UNDECLARED_BOUNDARY, "boundaries"),
    "network": _Kind("network", rules.UNDECLARED_NETWORK, ""),
}


def check_grants(package: PackageSource) -> Iterator[Diagnostic]:
    """A permission that is missing is one mistake, however many files need it."""
    manifest, unmet, by_tool = package.manifest, _unmet(package), tool_diagnostics(package)
    yield from by_tool.values()
    for kind, row in _KINDS.items():
        if manifest.reported.touches("permissions", row.key):
            continue
        users: dict[str, list[_Use]] = {}
        for source, need in unmet:
            if need.kind == kind and not source.reported.at_or_above(*need.route):
                users.setdefault(need.name, []).append((source, need))
        yield from _check_spelling(manifest, kind, users, by_tool)
        by_file: dict[ContributionSource, list[Need]] = {}
        for source, need in map(_first_use, users.values()):
            by_file.setdefault(source, []).append(need)
        for source, needs in by_file.items():
            files = {user for need in needs for user, _ in users[need.name]}
            yield _undeclared(manifest, source, needs, other_files=len(files) - 1)


def check_grants_as_seraph(package: PackageSource) -> Iterator[Diagnostic]:
    """One finding for each file and kind of need, in the files that Seraph's validator gets that far with."""
    groups: dict[tuple[ContributionSource, str], list[Need]] = {}
    for source, need in _unmet(package):
        if need.checked and (source.loads or source.type.needs_checked_first):
            groups.setdefault((source, need.kind), []).append(need)
    for (source, _), needs in groups.items():
        yield _undeclared(package.manifest, source, needs)


def _unmet(package: PackageSource) -> list[_Use]:
    permissions, release = package.manifest.model.permissions, package.release
    needy = (each for each in package.contributions if each.model.needs)
    return [(each, need) for each in needy for need in permissions.unmet(each.model.needs, release)]


def _first_use(uses: list[_Use]) -> _Use:
    """One that Seraph's validator checks, if there is any."""
    return next((use for use in uses if use[1].checked), uses[0])


def _undeclared(
    manifest: ManifestSource, source: ContributionSource, needs: list[Need], other_files: int = 0
) -> Diagnostic:
    fix: Declare | None
    first, row = needs[0], _KINDS[needs[0].kind]
    names, route = needed(needs, first.kind), ("permissions", row.key)
    listed = series(names, "and")
    if first.kind == "network":
        message = f"{first.cause} needs the network, which the manifest does not allow"
        hint = f"set `permissions.network` to `true` in {manifest.path}"
        # Whoever wrote `false` may have meant it.
        is_denied = "network" in as_mapping(manifest.fields.get("permissions"))
        fix = None if is_denied else Declare(manifest.path, route, True, "allowed the network")
    else:
        what = f"the {row.plural if names[1:] else first.kind} {listed}"
        cause = first.cause if len({need.cause for need in needs}) == 1 else f"this {source.type.label}"
        message = f"{cause} needs {what}, which the manifest does not declare"
        if first.kind == "tool":
            message = f"the manifest does not permit {what}"
        hint = f"add {listed} to `permissions.{row.key}` in {manifest.path}"
        fix = Declare(manifest.path, route, names, f"added {what} to the permissions")
    boundaries, is_checked = manifest.release.boundaries, any(need.checked for need in needs)
    is_unknown = first.kind == "boundary" and first.name not in boundaries
    if is_unknown and (meant := Vocabulary(sorted(boundaries)).typo_of(first.name)):
        hint, fix = did_you_mean(first.name, meant), None
    elif not is_checked:
        message += f", so {first.if_unmet}"
    if other_files:
        hint = reworded(hint, f"{hint} (also for {counted(other_files, 'other file')})")
    diagnostic = Diagnostic(row.rule, source.document.at(*first.route), message, hint, fix)
    return diagnostic.with_upstream(MISMATCH_CODE if is_checked else None, source.listing.details)


def _check_spelling(
    manifest: ManifestSource, kind: str, users: dict[str, list[_Use]], explained: Container[str]
) -> Iterator[Diagnostic]:
    """A declared name that nearly matches a real one. It accounts for that one, which it takes out of `users`."""
    row, aliases = _KINDS[kind], manifest.release.tool_aliases
    real = manifest.release.tools if kind == "tool" else sorted(manifest.release.boundaries)
    for route, name in names_at(manifest.fields, "permissions", row.key):
        if name in real or (name.startswith((MCP_PREFIX, WORKFLOW_TOOL_PREFIX)) and "*" not in name):
            continue
        meant, place = aliases.get(name) or Vocabulary(real).typo_of(name), manifest.document.at(*route)
        if "*" in name or any(each in real for each in run_together(name)):
            message, hint = f"{quote(name)} is read as one name, so it grants nothing", COMMAS_HINT
            if "*" in name:
                message, hint = f"permissions have no wildcards, so {quote(name)} grants nothing", "list each name"
            covered = run_together(name) or [each for each in users if each.startswith(name.partition("*")[0])]
            uses = [users.pop(each)[0] for each in covered if each in users]
            yield _in_place_of(uses, Diagnostic(row.rule, place, message, hint))
        elif meant in users:
            source, _ = use = users.pop(meant)[0]
            message = f"{quote(source.path)} needs the {kind} {quote(meant)}, and {quote(name)} does not grant it"
            fix = manifest.document.rewrite(route, meant, f"changed the {kind} {quote(name)} to {quote(meant)}")
            yield _in_place_of([use], Diagnostic(row.rule, place, message, proposing(name, meant), fix))
        elif meant and name not in explained and name not in aliases:
            message = f"Seraph has no {kind} named {quote(name)}, so this grants nothing"
            yield Diagnostic(rules.UNKNOWN_PERMISSION, place, message, did_you_mean(name, meant))


def _in_place_of(uses: list[_Use], diagnostic: Diagnostic) -> Diagnostic:
    """A bad name in the manifest stands for the needs that it was meant to grant."""
    if not uses:
        return diagnostic._replace(rule=rules.UNKNOWN_PERMISSION)
    source, need = _first_use(uses)
    return diagnostic.with_upstream(MISMATCH_CODE if need.checked else None, source.listing.details)
