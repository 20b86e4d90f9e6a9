"""The order in which a Seraph package is read and judged."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import PackageLocation, Summary
from seraph_validator.dialects.seraph.checks import (
    clashes,
    content,
    credentials,
    definitions,
    grants,
    layout,
    trust,
    workflows,
)
from seraph_validator.dialects.seraph.checks.facts import gather
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.reading.contribution import LAYOUT_PHASE, ContributionSource
from seraph_validator.dialects.seraph.reading.manifest import RANGE, ManifestSource
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from seraph_validator.core.context import Context


def check_package(location: PackageLocation, context: Context) -> tuple[Summary, SeraphPackage | None]:
    manifest = ManifestSource(context, location.manifest)
    model, reference = manifest.model, context.options.reference
    if not manifest.loads and manifest.is_foreign and not reference:
        return Summary(is_foreign=True), None
    sources = [ContributionSource(context, manifest.document, listing) for listing in manifest.listings]
    credentials.check_credentials(context, manifest, sources)
    if not reference:
        layout.check_layout(context, manifest, sources)
    passes_gates = _check_gates(context, manifest, sources)
    if passes_gates or not reference:
        for source in sources:
            _check_contribution(context, source)
        grants.check_grants(context, manifest, sources)
    if not reference:
        clashes.check_slots(context, sources)
        trust.check_trust(context, manifest, sources)
    if location.detail:
        message = f"Seraph does not find this package when it searches from above `{location.detail}/`"
        hint = "validate and install it by its own path, or rename that folder"
        context.report(Diagnostic(rules.HIDDEN_PACKAGE, Place(manifest.path), message, hint))
    facts = gather(manifest, sources if passes_gates or not reference else [], passes_gates)
    package = SeraphPackage(model, tuple(each.model for each in sources), manifest.fields) if manifest.loads else None
    return Summary(model.id or None, model.version or None, model.display_name or None, facts=facts), package


def _check_gates(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> bool:
    """Manifest, compatibility and layout. Seraph's validator stops at the first of these that fails."""
    context.report(*manifest.diagnostics)
    if context.options.reference and not manifest.loads:
        return False
    details = {"contributed_types": sorted(key for key, paths in manifest.model.contributes.items() if paths)}
    if not manifest.is_compatible:
        message = f"Seraph {context.options.seraph_version} is outside the range {quote(manifest.model.compatibility)}"
        hint = "widen the range, or name the host's version with `--seraph-version`"
        place = manifest.document.at(*RANGE)
        context.report(Diagnostic(rules.INCOMPATIBLE, place, message, hint, upstream="compatibility", details=details))
        if context.options.reference:
            return False
    escapes = [entry for source in sources for entry in source.diagnostics if entry.upstream == LAYOUT_PHASE]
    for entry in escapes:
        context.report(entry.with_upstream(LAYOUT_PHASE, details))
    return manifest.loads and manifest.is_compatible and not escapes


def _check_contribution(context: Context, source: ContributionSource) -> None:
    for diagnostic in source.diagnostics:
        if diagnostic.upstream != LAYOUT_PHASE:
            context.report(diagnostic._replace(details=source.listing.details))
    found = [*content.scan_findings(source)]
    if not context.options.reference:
        judge = workflows.diagnostics if source.kind.key == "workflows" else definitions.diagnostics
        found += [(diagnostic, None) for diagnostic in (*content.diagnostics(source), *judge(source))]
    for diagnostic, code in found:
        context.report(diagnostic.with_upstream(code, source.listing.details))
