"""The stages in which a Seraph package, and a tree of them, is judged under each profile."""

from collections.abc import Iterator, Sequence

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.dialects.base import PackageLocation, Summary, TreePackage
from seraph_validator.dialects.seraph.checks import clashes, credentials, grants, layout, references, scan, trust
from seraph_validator.dialects.seraph.checks.by_type import checks_for
from seraph_validator.dialects.seraph.checks.facts import gather_facts
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.reading.contribution import LAYOUT_PHASE, read_contribution
from seraph_validator.dialects.seraph.reading.manifest import check_compatibility, read_manifest
from seraph_validator.dialects.seraph.reading.source import ContributionSource, PackageSource
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.options import Options

_Gate = list[Diagnostic]


def check_package(
    location: PackageLocation, context: Context, release: Release
) -> tuple[Summary, SeraphPackage | None]:
    manifest, reference = read_manifest(context, location.manifest, release), context.options.reference
    if manifest.is_foreign and not reference:
        return Summary(is_foreign=True), None
    checks = {key: checks_for(release.types[key]) for key in manifest.model.contributes}
    sources = [read_contribution(context, manifest, each, checks[each.type]) for each in manifest.listings]
    package = PackageSource(context, release, manifest, sources)
    context.report_all(credentials.check_credentials(package))
    failed_gates = list(_failed_gates(package))
    passes_gates = manifest.loads and not failed_gates
    found = _check_as_seraph(package, failed_gates) if reference else _check_all(package, location, failed_gates)
    context.report_all(found)
    facts = gather_facts(manifest, sources if passes_gates or not reference else [], passes_gates)
    model = manifest.model
    summary = Summary(model.id or None, model.version or None, model.display_name or None, facts=facts)
    return summary, package.model if manifest.loads else None


def relate(packages: Sequence[TreePackage], options: Options, release: Release) -> None:
    """The checks of a tree give each diagnostic with the package that it is about."""
    # A package replaces the installed version of itself.
    own_ids = {package.summary.id for package in packages if not package.installed}
    tree = [each for each in packages if each.summary.facts and not (each.installed and each.summary.id in own_ids)]
    checks = (clashes.check_ids, clashes.check_names, references.check_references)
    if options.reference:
        checks = (clashes.check_ids, clashes.check_names_as_seraph, references.check_references_as_seraph)
    for package, diagnostic in layout.check_foreign_manifests(packages):
        package.context.report(diagnostic)
    for check in checks:
        for package, diagnostic in check(tree, release):
            package.context.report(diagnostic)


def _check_all(package: PackageSource, location: PackageLocation, failed_gates: list[_Gate]) -> Iterator[Diagnostic]:
    yield from layout.check_layout(package)
    yield from (trust.with_digest(package, each) for each in package.manifest.diagnostics)
    for gate in failed_gates:
        yield from gate
    for source in package.contributions:
        yield from _check_loading(source)
        if not source.reported.at_or_above():
            for check in checks_for(source.type).at_runtime:
                yield from check(source)
    yield from grants.check_grants(package)
    yield from clashes.check_slots(package)
    yield from trust.check_trust(package)
    yield from layout.check_location(location)
    yield from credentials.check_files(package)


def _check_as_seraph(package: PackageSource, failed_gates: list[_Gate]) -> Iterator[Diagnostic]:
    """Seraph's validator stops at a manifest that does not load, and at the first gate that fails."""
    yield from package.manifest.diagnostics
    if package.manifest.loads and failed_gates:
        yield from failed_gates[0]
    elif package.manifest.loads:
        for source in package.contributions:
            yield from _check_loading(source)
        yield from grants.check_grants_as_seraph(package)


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
