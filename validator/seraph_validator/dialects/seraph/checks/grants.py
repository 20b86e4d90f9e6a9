"""Needs that the manifest does not grant."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place, Rule
from seraph_validator.core.values import names_at
from seraph_validator.core.wording import counted, quote, series
from seraph_validator.dialects.seraph.checks.tool_use import MISMATCH_CODE, check_tools, vocabulary
from seraph_validator.dialects.seraph.model.names import COMMAS, WORKFLOW_TOOL_PREFIX, run_together
from seraph_validator.dialects.seraph.model.permissions import Need, needed
from seraph_validator.dialects.seraph.releases.tools import ALIASES, BOUNDARIES, MCP_PREFIX, TOOLS
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.results import Declare

if TYPE_CHECKING:
    from collections.abc import Container

    from seraph_validator.core.context import Context
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.dialects.seraph.reading.manifest import ManifestSource


_Use = tuple["ContributionSource", Need]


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


def check_grants(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    granted = manifest.model.permissions.granted()
    unmet = [(source, need) for source in sources for need in source.model.needs if need.grant not in granted]
    if context.options.reference:
        _report_as_seraph(context, manifest, unmet)
        return
    reported = check_tools(context, granted, sources)
    for kind, (key, *_) in _KINDS.items():
        if manifest.reported.touches("permissions", key):
            continue
        users: dict[str, list[_Use]] = {}
        for source, need in unmet:
            if need.kind == kind and not source.reported.at_or_above(*need.route):
                users.setdefault(need.name, []).append((source, need))
        _check_spelling(context, manifest, kind, users, reported)
        _report_once(context, manifest, users)


def _report_as_seraph(context: Context, manifest: ManifestSource, unmet: list[_Use]) -> None:
    """One finding for each file and kind of need, in the files that Seraph's validator gets that far with."""
    groups: dict[tuple[ContributionSource, str], list[Need]] = {}
    for source, need in unmet:
        if need.checked and (source.loads or source.kind.key == "channel_adapters"):
            groups.setdefault((source, need.kind), []).append(need)
    for (source, _), needs in groups.items():
        context.report(_undeclared(manifest, source, needs).with_upstream(MISMATCH_CODE, source.listing.details))


def _report_once(context: Context, manifest: ManifestSource, users: dict[str, list[_Use]]) -> None:
    """A permission that is missing is one mistake, however many files need it."""
    by_file: dict[ContributionSource, list[Need]] = {}
    for uses in users.values():
        source, need = next((use for use in uses if use[1].checked), uses[0])
        by_file.setdefault(source, []).append(need)
    for source, needs in by_file.items():
        diagnostic = _undeclared(manifest, source, needs)
        if others := len({user for need in needs for user, _ in users[need.name]}) - 1:
            diagnostic = diagnostic._replace(hint=f"{diagnostic.hint} (also for {counted(others, 'other file')})")
        context.report(
            diagnostic.with_upstream(
                MISMATCH_CODE if any(need.checked for need in needs) else None, source.listing.details
            )
        )


def _undeclared(manifest: ManifestSource, source: ContributionSource, needs: list[Need]) -> Diagnostic:
    first, row = needs[0], _KINDS[needs[0].kind]
    names, route = needed(needs, first.kind), ("permissions", row.key)
    listed = series(names, "and")
    if first.kind == "network":
        message = f"{first.cause} needs the network, which the manifest does not allow"
        hint = f"set `permissions.network` to `true` in {manifest.path}"
        fix = Declare(manifest.path, route, True, "allowed the network")
    else:
        what = f"the {row.plural if names[1:] else first.kind} {listed}"
        cause = first.cause if len({need.cause for need in needs}) == 1 else f"this {source.kind.label}"
        message = f"{cause} needs {what}, which the manifest does not declare"
        if first.kind == "tool":
            message = f"the manifest does not permit {what}"
        hint = f"add {listed} to `permissions.{row.key}` in {manifest.path}"
        fix = Declare(manifest.path, route, names, f"added {what} to the permissions")
    if (
        first.kind == "boundary"
        and first.name not in BOUNDARIES
        and (meant := vocabulary("boundary").typo_of(first.name))
    ):
        return Diagnostic(row.rule, source.document.at(*first.route), message, f"did you mean {quote(meant)}?")
    if not any(need.checked for need in needs):
        message += ", so the connector can be installed but not enabled"
    return Diagnostic(row.rule, source.document.at(*first.route), message, hint, fix)


def _check_spelling(
    context: Context, manifest: ManifestSource, kind: str, users: dict[str, list[_Use]], reported: set[str]
) -> None:
    """A declared name that nearly matches a real one. It accounts for that one's being missing from `users`."""
    row, real = _KINDS[kind], TOOLS if kind == "tool" else BOUNDARIES
    for route, name in names_at(manifest.fields, "permissions", row.key):
        if name in real or (name.startswith((MCP_PREFIX, WORKFLOW_TOOL_PREFIX)) and "*" not in name):
            continue
        meant = ALIASES.get(name) or vocabulary(kind).typo_of(name)
        place = manifest.document.at(*route)
        if diagnostic := _not_one_name(row.rule, place, name, real):
            prefix = name.partition("*")[0]
            covered = run_together(name) or [each for each in users if each.startswith(prefix)]
            _report_covering(context, diagnostic, [users.pop(each)[0] for each in covered if each in users])
        elif meant in users:
            source, _ = use = users.pop(meant)[0]
            message = f"{quote(source.path)} needs the {kind} {quote(meant)}, and {quote(name)} does not grant it"
            fix = manifest.document.rewrite(route, meant, f"changed the {kind} {quote(name)} to {quote(meant)}")
            _report_covering(context, Diagnostic(row.rule, place, message, f"write {quote(meant)}", fix), [use])
        elif meant and name not in reported and name not in ALIASES:
            message = f"Seraph has no {kind} named {quote(name)}, so this grants nothing"
            context.report(Diagnostic(rules.UNKNOWN_PERMISSION, place, message, f"did you mean {quote(meant)}?"))


def _not_one_name(rule: Rule, place: Place, entry: str, real: Container[str]) -> Diagnostic | None:
    if "*" in entry:
        return Diagnostic(
            rule, place, f"permissions have no wildcards, so {quote(entry)} grants nothing", "list each name"
        )
    if any(name in real for name in run_together(entry)):
        return Diagnostic(rule, place, f"{quote(entry)} is read as one name, so it grants nothing", COMMAS)
    return None


def _report_covering(context: Context, diagnostic: Diagnostic, uses: list[_Use]) -> None:
    """A bad entry in the manifest, in place of the needs that it was meant to grant."""
    if not uses:
        context.report(diagnostic._replace(rule=rules.UNKNOWN_PERMISSION))
        return
    source, need = next((use for use in uses if use[1].checked), uses[0])
    context.report(diagnostic.with_upstream(MISMATCH_CODE if need.checked else None, source.listing.details))
