"""Two packages with one id, and two contributions with one name: in a package, in a tree, or with one of Seraph's."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.values import as_text, slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.checks.facts import Claim, TreeDiagnostics
from seraph_validator.dialects.seraph.reading.source import ContributionSource, PackageSource
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.contribution_types import ContributionType
from seraph_validator.dialects.seraph.releases.derived import workflow_tool_name
from seraph_validator.dialects.seraph.rules import packages as rules


class _Holder(NamedTuple):
    package: TreePackage
    claim: Claim

    @property
    def file(self) -> tuple[str | None, str]:
        return self.package.summary.id, self.claim.listing.path


_Groups = dict[tuple[str, str], list[_Holder]]


def check_slots(package: PackageSource) -> Iterator[Diagnostic]:
    """Two observers of one source, or two adapters for one channel, in one package."""
    holders: dict[tuple[str, str], ContributionSource] = {}
    for source in package.contributions:
        key = source.type.slot_field
        if not key or not source.loads or source.fields.get("enabled") is False:
            continue
        value = as_text(source.fields[key])
        if (first := holders.setdefault((key, value), source)) is not source:
            message = f"{quote(first.path)} also has the `{key}` {quote(value)}, and Seraph activates only one"
            hint = "remove one, or give it `enabled: false`"
            yield Diagnostic(rules.NAME_CLASH, source.document.at(key), message, hint, severity="warning")


def check_ids(packages: Sequence[TreePackage], release: Release) -> TreeDiagnostics:
    holders: dict[str, TreePackage] = {}
    for package in sorted(packages, key=lambda package: not package.installed):
        identifier = package.summary.id
        if not identifier or (first := holders.setdefault(slug(identifier), package)) is package:
            continue
        where = quote(first.location.root, 200)
        if first.summary.id == identifier:
            message = f"the package at {where} also has the id {quote(identifier)}"
        else:
            message = f"this package and the one at {where} both install into the folder {quote(slug(identifier))}"
        hint = "only one of them can be installed: give each its own id"
        diagnostic = Diagnostic(rules.PACKAGE_ID_CLASH, package.summary.facts.id_place, message, hint)
        yield package, diagnostic._replace(severity="error") if first.installed else diagnostic


def check_names(packages: Sequence[TreePackage], release: Release) -> TreeDiagnostics:
    """A clash is reported on each holder but the first."""
    groups = _by_name(packages, release)
    for (key, _), holders in groups.items():
        if len(holders) > 1:
            yield from _check_group(release, release.types[key], holders)
    yield from _check_bundled(release, groups)


def check_names_as_seraph(packages: Sequence[TreePackage], release: Release) -> TreeDiagnostics:
    """Where no holder keeps the name, Seraph's validator reports the first one too."""
    for (key, _), holders in _by_name(packages, release).items():
        row = release.types[key]
        if len(compared := _compared_by_seraph(row, holders)) > 1:
            for holder in compared:
                if row.unique == "none" or holder.file != compared[0].file:
                    yield holder.package, _upstream_clash(row, holder, compared)


def _by_name(packages: Sequence[TreePackage], release: Release) -> _Groups:
    groups: _Groups = {}
    for package in sorted(packages, key=lambda package: (not package.installed, (package.summary.name or "").lower())):
        for claim in package.summary.facts.claims:
            groups.setdefault(_identity(release.types[claim.listing.type], claim.name), []).append(
                _Holder(package, claim)
            )
    return groups


def _identity(row: ContributionType, name: str) -> tuple[str, str]:
    """What Seraph compares."""
    if row.is_tool:
        return row.key, workflow_tool_name(name)
    return row.key, name.casefold() if row.unique else name


def _compared_by_seraph(row: ContributionType, holders: list[_Holder]) -> list[_Holder]:
    own = (each for each in holders if row.unique and not each.package.installed)
    return [each for each in own if each.claim.loads and each.package.summary.facts.passes_gates]


def _check_group(release: Release, row: ContributionType, holders: list[_Holder]) -> TreeDiagnostics:
    compared = _compared_by_seraph(row, holders)
    losers = {id(each) for each in compared if each.file != compared[0].file}
    is_exclusive = row.is_global or bool(row.unique)
    firsts: dict[int, _Holder] = {}
    outsider: _Holder | None = None
    for holder in holders:
        package, first = holder.package, firsts.setdefault(id(holder.package), holder)
        is_rival = is_exclusive and package.summary.id not in release.core_packages
        if is_rival:
            outsider = outsider or holder
        if id(holder) in losers:
            yield package, _upstream_clash(row, holder, compared)
        elif first is not holder:
            yield package, _clash(row, holder, first, is_certain=is_exclusive)
        elif is_rival and outsider and outsider.package.summary.id != package.summary.id:
            yield package, _clash(row, holder, outsider, is_certain=outsider.package.installed)


def _upstream_clash(row: ContributionType, loser: _Holder, compared: list[_Holder]) -> Diagnostic:
    details = {
        "name": loser.claim.name,
        "winner_extension_id": compared[0].package.summary.id,
        "winner_reference": compared[0].claim.listing.path,
        "conflict_mode": "all" if row.unique == "none" else "winner",
    }
    diagnostic = _clash(row, loser, compared[1] if loser is compared[0] else compared[0], is_certain=True)
    return diagnostic.with_upstream(f"duplicate-{row.key.removesuffix('s')}-name", details)


def _clash(row: ContributionType, holder: _Holder, other: _Holder, is_certain: bool) -> Diagnostic:
    claim, where = holder.claim, quote(other.claim.listing.path)
    if other.package is not holder.package:
        where += f" of the {'installed package' if other.package.installed else 'package'} {quote(other.file[0])}"
    message = f"{where} also has the {row.label} {row.name_field} {quote(other.claim.name)}"
    if row.is_tool and claim.name != other.claim.name:
        message = f"this {row.label} and {where} both become the tool {quote(workflow_tool_name(claim.name))}"
    if row.unique == "none":
        message += ", so Seraph disables both"
    elif row.is_server and other.package is not holder.package:
        message += ", so Seraph refuses to install both"
    elif row.is_global or row.unique:
        message += ", so Seraph keeps only one"
    hint = "rename one of them" if row.name_field == "name" else f"give one of them its own `{row.name_field}`"
    return Diagnostic(rules.NAME_CLASH, claim.place, message, hint, severity="error" if is_certain else "warning")


def _check_bundled(release: Release, groups: _Groups) -> TreeDiagnostics:
    for owner, names in release.core_packages.items():
        for row in (row for row in release.types.values() if row.is_global):
            for name in names.get(row.key, ()):
                for package, claim in groups.get(_identity(row, name), ()):
                    if package.summary.id != owner:
                        message = f"Seraph ships the {row.label} {quote(name)}, and this one replaces it"
                        hint = "rename it, unless that is the aim"
                        yield package, Diagnostic(rules.BUNDLED_NAME, claim.place, message, hint)
    server_types = (row.key for row in release.types.values() if row.is_server)
    for key, name in product(server_types, release.default_mcp_servers):
        for package, claim in groups.get((key, name), ()):
            message = f"a fresh Seraph already has an MCP server named {quote(name)}, and refuses to install another"
            hint = "rename it, or tell operators to remove theirs first"
            yield package, Diagnostic(rules.BUNDLED_NAME, claim.place, message, hint)
