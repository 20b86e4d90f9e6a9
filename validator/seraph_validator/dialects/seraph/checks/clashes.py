"""Two contributions with one name: in a package, across packages, or against what Seraph ships."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.values import as_text
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.names import workflow_tool_name
from seraph_validator.dialects.seraph.releases.bundled import CORE_PACKAGES, DEFAULT_MCP_SERVERS
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.core.context import Context
    from seraph_validator.dialects.base import TreePackage
    from seraph_validator.dialects.seraph.checks.facts import Claim
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.options import Options

# Seraph keeps one holder of each of these names among all packages, though its validator does not compare them.
_GLOBAL = ("skills", "workflows", "runbooks", "starter_packs", "mcp_servers")
# Only one enabled contribution is active for each value of these fields.
_SLOTS = {"observer_definitions": "source_type", "channel_adapters": "transport"}


class _Holder(NamedTuple):
    package: TreePackage
    claim: Claim


def check_clashes(packages: Sequence[TreePackage], options: Options) -> None:
    groups: dict[tuple[str, str], list[_Holder]] = {}
    for package in sorted(packages, key=lambda package: (not package.installed, (package.summary.name or "").lower())):
        for claim in package.summary.facts.claims:
            key = claim.listing.kind.key
            groups.setdefault((key, _identity(key, claim.name)), []).append(_Holder(package, claim))
    for holders in groups.values():
        if len(holders) > 1:
            _check_group(holders, options)
    if not options.reference:
        _check_bundled(groups)


def check_slots(context: Context, sources: list[ContributionSource]) -> None:
    """Two observers of one source, or two adapters for one channel, in one package."""
    holders: dict[tuple[str, str], ContributionSource] = {}
    for source in sources:
        key = _SLOTS.get(source.kind.key)
        if not key or not source.loads or source.fields.get("enabled") is False:
            continue
        value = as_text(source.fields[key])
        if (first := holders.setdefault((key, value), source)) is not source:
            message = f"{quote(first.path)} also has the `{key}` {quote(value)}, and Seraph activates only one"
            hint = "remove one, or give it `enabled: false`"
            context.report(Diagnostic(rules.NAME_CLASH, source.document.at(key), message, hint, severity="warning"))


def _identity(type_key: str, name: str) -> str:
    """What Seraph compares."""
    if type_key == "workflows":
        return workflow_tool_name(name)
    return name.casefold() if TYPES[type_key].unique else name


def _check_group(holders: list[_Holder], options: Options) -> None:
    kind = holders[0].claim.listing.kind
    flagged = _check_as_seraph(holders, options) if kind.unique else set()
    firsts: dict[int, _Holder] = {}
    outsider: _Holder | None = None
    for holder in holders:
        first = firsts.setdefault(id(holder.package), holder)
        if first is not holder and id(holder) not in flagged:
            _report(holder, first, is_certain=kind.key in _GLOBAL or bool(kind.unique))
        elif (kind.key in _GLOBAL or kind.unique) and holder.package.summary.id not in CORE_PACKAGES:
            outsider = outsider or holder
            if outsider.package.summary.id != holder.package.summary.id and id(holder) not in flagged:
                _report(holder, outsider, is_certain=outsider.package.installed)


def _check_as_seraph(holders: list[_Holder], options: Options) -> set[int]:
    """The clashes that Seraph's validator reports. Returns the `id` of each holder that was flagged."""
    seen = [each for each in holders if each.claim.loads and each.package.summary.facts.passes_gates]
    seen = [each for each in seen if not each.package.installed]
    if len(seen) < 2:
        return set()
    first, kind = seen[0], seen[0].claim.listing.kind
    winner = (first.package.summary.id, first.claim.listing.path)
    losers = [each for each in seen if (each.package.summary.id, each.claim.listing.path) != winner]
    if kind.unique == "none" and options.reference:
        losers = seen
    for loser in losers:
        details: dict[str, object] = {
            "name": loser.claim.name,
            "winner_extension_id": winner[0],
            "winner_reference": winner[1],
            "conflict_mode": "all" if kind.unique == "none" else "winner",
        }
        _report(loser, seen[1] if loser is first else first, is_certain=True, details=details)
    return set(map(id, losers))


def _report(holder: _Holder, other: _Holder, is_certain: bool, details: dict[str, object] | None = None) -> None:
    claim, kind = holder.claim, holder.claim.listing.kind
    where = quote(other.claim.listing.path)
    if other.package is not holder.package:
        where += f" of the {'installed ' * other.package.installed}package {quote(other.package.summary.id)}"
    message = f"{where} also has the {_noun(kind.key)} {quote(other.claim.name)}"
    if kind.key == "workflows" and claim.name != other.claim.name:
        message = f"this workflow and {where} both become the tool {quote(workflow_tool_name(claim.name))}"
    if kind.unique == "none":
        message += ", so Seraph disables both"
    elif kind.key == "mcp_servers" and other.package is not holder.package:
        message += ", so Seraph refuses to install both"
    elif kind.key in _GLOBAL or kind.unique:
        message += ", so Seraph keeps only one"
    holder.package.context.report(
        Diagnostic(
            rules.NAME_CLASH,
            claim.place,
            message,
            "give one of them its own `id`" if kind.key == "runbooks" else "rename one of them",
            upstream=f"duplicate-{kind.key.removesuffix('s')}-name" if details else None,
            details=details,
            severity="error" if is_certain else "warning",
        )
    )


def _check_bundled(groups: dict[tuple[str, str], list[_Holder]]) -> None:
    for owner, types in CORE_PACKAGES.items():
        for key in filter(_GLOBAL.__contains__, types):
            for name in types[key]:
                for package, claim in groups.get((key, _identity(key, name)), ()):
                    if package.summary.id != owner:
                        message = f"Seraph ships the {TYPES[key].label} {quote(name)}, and this one replaces it"
                        package.context.report(
                            Diagnostic(rules.BUNDLED_NAME, claim.place, message, "rename it, unless that is the aim")
                        )
    for name in DEFAULT_MCP_SERVERS:
        for package, claim in groups.get(("mcp_servers", name), ()):
            message = f"a fresh Seraph already has an MCP server named {quote(name)}, and refuses to install another"
            hint = "rename it, or tell operators to remove theirs first"
            package.context.report(Diagnostic(rules.BUNDLED_NAME, claim.place, message, hint))


def _noun(type_key: str) -> str:
    return f"{TYPES[type_key].label} {'id' if type_key == 'runbooks' else 'name'}"
