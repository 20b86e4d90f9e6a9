"""The stages in which a Seraph package, and a tree of them, is judged under each profile."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.dialects.base import PackageLocation, Summary, TreePackage
from seraph_validator.dialects.seraph.checks import (
    clashes,
    credentials,
    grants,
    layout,
    other_releases,
    references,
    scan,
    trust,
)
from seraph_validator.dialects.seraph.checks.by_type import checks_for
from seraph_validator.dialects.seraph.checks.facts import Facts, gather_facts
from seraph_validator.dialects.seraph.discovery import Position
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.reading.contribution import LAYOUT_PHASE, read_contribution
from seraph_validator.dialects.seraph.reading.manifest import (
    PHASE,
    RANGE,
    as_format_1,
    check_compatibility,
    is_format_2,
    is_meant_as_format_2,
    parse_manifest,
    read_manifest,
)
from seraph_validator.dialects.seraph.reading.source import ContributionSource, ManifestSource, PackageSource
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.history import FIRST_WITH_FORMAT_2, FIRST_WITH_PACKAGES, release_for
from seraph_validator.dialects.seraph.rules.packages import INCOMPATIBLE
from seraph_validator.options import Options

if TYPE_CHECKING:
    from seraph_validator.dialects.seraph.format2.model import Pack

_Gate = list[Diagnostic]


def check_package(
    location: PackageLocation, context: Context, release: Release
) -> tuple[Summary, "SeraphPackage | Pack | None"]:
    """Tell the manifest's format, and judge the package by it."""
    manifest, position = parse_manifest(context, location.manifest, release), location.detail or Position()
    if is_format_2(manifest.fields) if context.options.reference else is_meant_as_format_2(manifest.fields):
        return _check_format_2(context, manifest, position)
    return _check_format_1(context, as_format_1(context, manifest), position)


def _check_format_1(
    context: Context, manifest: ManifestSource, position: Position
) -> tuple[Summary, SeraphPackage | None]:
    reference, model = context.options.reference, manifest.model
    if manifest.is_foreign and not reference:
        return Summary(is_foreign=True), None
    package = _read_package(context, manifest)
    summary = Summary(model.id or None, model.version or None, model.display_name or None)
    if not manifest.release.has_packages:
        context.report(_too_early(context, manifest.document.at(*RANGE), "packages", FIRST_WITH_PACKAGES))
        return summary, package.model if manifest.loads else None
    context.report_all(credentials.check_credentials(package))
    failed_gates = list(_failed_gates(package))
    passes_gates = manifest.loads and not failed_gates
    if reference:
        context.report_all(_check_as_seraph(package, failed_gates))
    else:
        context.report_all(_check_all(package, failed_gates))
        context.report_all(layout.check_location(manifest.path, position.hidden_by))
        if not any(diagnostic.is_error for diagnostic in context.diagnostics):
            judge = partial(_check_for_release, context, manifest.path)
            context.report_all(other_releases.check_range(package, context.diagnostics, judge))
        context.report_all(credentials.check_files(package))
    facts = gather_facts(manifest, package.contributions if passes_gates or not reference else [], passes_gates)
    return summary._replace(facts=facts), package.model if manifest.loads else None


def _check_format_2(context: Context, manifest: ManifestSource, position: Position) -> tuple[Summary, "Pack | None"]:
    """With no version named, it is judged as the releases that have the format would judge it."""
    from seraph_validator.dialects.seraph.format2 import check

    options, place = context.options, manifest.document.at("schema_version")
    if options.reference and not position.is_target:
        message = "Seraph's script reads format 2 only in its target's own manifest, and refuses this one as format 1"
        hint = "name this package's folder as the target, or use the default profile"
        context.report(Diagnostic(common.UNKNOWN_KEY, place, message, hint, upstream=PHASE))
        return check.summarise(context, manifest)._replace(upstream_details=None), None
    if options.seraph_version is None:
        manifest.release = release_for(FIRST_WITH_FORMAT_2)
    if not manifest.release.has_format_2:
        context.report(_too_early(context, place, "format 2 (`schema_version: 2`)", FIRST_WITH_FORMAT_2))
        return check.summarise(context, manifest), None
    return check.check_as_seraph(context, manifest) if options.reference else check.check_all(context, manifest)


def _too_early(context: Context, place: Place, lacking: str, first: str) -> Diagnostic:
    message = f"Seraph {context.options.seraph_version} has no {lacking}, which seraph-kit knows only from {first}"
    hint = "name that version or a later one with `--seraph-version`, or name none"
    return Diagnostic(INCOMPATIBLE, place, message, hint, upstream="compatibility")


def _read_package(context: Context, manifest: ManifestSource) -> PackageSource:
    release = manifest.release
    checks = {key: checks_for(release.types[key]) for key in manifest.model.contributes}
    sources = [read_contribution(context, manifest, each, checks[each.type]) for each in manifest.listings]
    return PackageSource(context, release, manifest, sources)


def _check_for_release(context: Context, manifest: str, release: Release) -> Iterator[Diagnostic]:
    return _check_all(_read_package(context, read_manifest(context, manifest, release)), [])


def relate(packages: Sequence[TreePackage], options: Options, release: Release) -> None:
    """The checks of a tree give each diagnostic with the package that it is about."""
    # A package replaces the installed version of itself.
    own_ids = {package.summary.id for package in packages if not package.installed}
    judged = [each for each in packages if each.summary.facts and not (each.installed and each.summary.id in own_ids)]
    tree = [each for each in judged if isinstance(each.summary.facts, Facts)]
    checks = (clashes.check_ids, clashes.check_names, references.check_references)
    if options.reference:
        checks = (clashes.check_ids, clashes.check_names_as_seraph, references.check_references_as_seraph)
    found = [layout.check_foreign_manifests(packages), *(check(tree, release) for check in checks)]
    found.append(other_releases.check_version_is_known(packages, options.seraph_version))
    packs = [each for each in judged if not isinstance(each.summary.facts, Facts)]
    if packs and not options.reference:
        from seraph_validator.dialects.seraph.format2.dependencies import check_dependencies

        found.append(check_dependencies(packs))
    for package, diagnostic in chain.from_iterable(found):
        package.context.report(diagnostic)


def _check_all(package: PackageSource, failed_gates: list[_Gate]) -> Iterator[Diagnostic]:
    yield from (links := list(_check_links(package)))
    # Where every link is refused, it does not matter why a listed one cannot be read.
    refused = {each.place.file for each in links}
    unread = [source for source in package.contributions if source.text is None and source.path in refused]
    explained = {each.place for source in unread for each in source.diagnostics}
    yield from layout.check_layout(package)
    yield from (trust.with_digest(package, each) for each in package.manifest.diagnostics)
    for gate in failed_gates:
        yield from (each for each in gate if each.place not in explained)
    for source in package.contributions:
        yield from (each for each in _check_loading(source) if each.place not in explained)
        if not source.reported.at_or_above():
            for check in checks_for(source.type).at_runtime:
                yield from check(source)
    yield from grants.check_grants(package)
    yield from clashes.check_slots(package)
    yield from trust.check_trust(package)


def _check_as_seraph(package: PackageSource, failed_gates: list[_Gate]) -> Iterator[Diagnostic]:
    """Seraph's validator stops at a manifest that does not load, and at the first gate that fails."""
    yield from _check_links(package)
    yield from package.manifest.diagnostics
    if package.manifest.loads and failed_gates:
        yield from failed_gates[0]
    elif package.manifest.loads:
        for source in package.contributions:
            yield from _check_loading(source)
        yield from grants.check_grants_as_seraph(package)


def _check_links(package: PackageSource) -> Iterator[Diagnostic]:
    if package.release.refuses_links:
        from seraph_validator.dialects.seraph.checks import links

        found = links.once_per_tool_folder(links.check_irregular_files(package.context.files))
        yield from (diagnostic.with_upstream(links.CODE) for diagnostic in found)


def _failed_gates(package: PackageSource) -> Iterator[_Gate]:
    """The version range must allow the host, and no listed path may leave the package."""
    manifest, version = package.manifest, package.context.options.seraph_version
    details = {"contributed_types": sorted(key for key, paths in manifest.model.contributes.items() if paths)}
    escapes = [each for source in package.contributions for each in source.diagnostics if each.upstream == LAYOUT_PHASE]
    for gate in filter(None, (list(check_compatibility(manifest, version)), escapes)):
        yield [each._replace(details=details) for each in gate]


def _check_loading(source: ContributionSource) -> Iterator[Diagnostic]:
    for diagnostic in (*source.diagnostics, *scan.check_injection(source)):
        if diagnostic.upstream != LAYOUT_PHASE:
            yield diagnostic._replace(details=source.listing.details)
