"""The Seraph dialect's entry points: find packages, check each, relate them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from seraph_validator.engine.dialect import Candidate, Summary
from seraph_validator.engine.problems import Place
from seraph_validator.engine.wording import quote
from seraph_validator.results import Skipped
from seraph_validator.rules import seraph_packages as rules
from seraph_validator.seraph.checks import clashes, content, credentials, definitions, grants, layout, trust, workflows
from seraph_validator.seraph.checks.relations import relate
from seraph_validator.seraph.contribution import LAYOUT_PHASE
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES, type_of_folder
from seraph_validator.seraph.facts import gather
from seraph_validator.seraph.loading import read_contributions
from seraph_validator.seraph.manifest import RANGE, ManifestSource

if TYPE_CHECKING:
    from seraph_validator.engine.check import Check
    from seraph_validator.engine.discovery import Sighting, Survey
    from seraph_validator.options import Options
    from seraph_validator.seraph.contribution import ContributionSource

__all__ = ["check", "find", "relate"]


def find(survey: Survey, options: Options) -> list[Candidate]:
    """A candidate's context is the contribution root, if any, that hides it from Seraph's own search."""
    sightings = [seen for seen in survey.sightings if seen.name in MANIFEST_NAMES or not options.reference]
    folders = {seen.parts for seen in sightings}
    found: dict[object, Candidate] = {}
    for seen in sightings:
        hidden_by = type_of_folder("/".join(seen.parts))
        if hidden_by and (options.reference or _is_content(seen, folders)):
            survey.skipped.append(Skipped(seen.path, f"Seraph looks for no package below `{hidden_by.root}/`"))
        else:
            # Seraph takes two manifests in one folder as two packages; to an author they are one mistake.
            identity = os.path.realpath(seen.path) if options.reference else seen.parts
            found.setdefault(identity, Candidate(seen.folder, seen.name, hidden_by and hidden_by.root))
    return list(found.values())


def check(candidate: Candidate, check: Check) -> Summary:
    manifest = ManifestSource(check, candidate.manifest)
    model, reference = manifest.model, check.options.reference
    if not manifest.loads and manifest.is_foreign and not reference:
        return Summary(is_foreign=True)
    sources = read_contributions(check, manifest)
    credentials.check_credentials(check, manifest, sources)
    if not reference:
        layout.check_layout(check, manifest, sources)
    passes_gates = _check_gates(check, manifest, sources)
    if passes_gates or not reference:
        for source in sources:
            _check_contribution(check, source)
        grants.check_grants(check, manifest, sources)
    if not reference:
        clashes.check_slots(check, sources)
        trust.check_trust(check, manifest, sources)
    if candidate.context:
        message = f"Seraph does not find this package when it searches from above `{candidate.context}/`"
        hint = "validate and install it by its own path, or rename that folder"
        check.report(rules.HIDDEN_PACKAGE, Place(manifest.path), message, hint)
    facts = gather(manifest, sources if passes_gates or not reference else [], passes_gates)
    return Summary(model.id or None, model.version or None, model.display_name or None, facts=facts)


def _is_content(seen: Sighting, packages: set[tuple[str, ...]]) -> bool:
    """Whether a manifest lies below a contribution root inside another package."""
    above = (length for length in range(len(seen.parts)) if seen.parts[:length] in packages)
    return any(type_of_folder("/".join(seen.parts[length:])) for length in above)


def _check_gates(check: Check, manifest: ManifestSource, sources: list[ContributionSource]) -> bool:
    """Manifest, compatibility and layout. Seraph's validator stops at the first of these that fails."""
    for entry in manifest.entries:
        check.add(*entry)
    if check.options.reference and not manifest.loads:
        return False
    details = {"contributed_types": sorted(key for key, paths in manifest.model.contributes.items() if paths)}
    if not manifest.is_compatible:
        message = f"Seraph {check.options.seraph_version} is outside the range {quote(manifest.model.compatibility)}"
        hint = "widen the range, or name the host's version with `--seraph-version`"
        place = manifest.document.at(*RANGE)
        check.report(rules.INCOMPATIBLE, place, message, hint, upstream="compatibility", details=details)
        if check.options.reference:
            return False
    escapes = [entry for source in sources for entry in source.entries if entry.upstream == LAYOUT_PHASE]
    for entry in escapes:
        check.add(entry.problem, LAYOUT_PHASE, details)
    return manifest.loads and manifest.is_compatible and not escapes


def _check_contribution(check: Check, source: ContributionSource) -> None:
    for problem, code, _ in source.entries:
        if code != LAYOUT_PHASE:
            check.add(problem, code, source.listing.details)
    found = [*content.scan_findings(source)]
    if not check.options.reference:
        judge = workflows.problems if source.kind.key == "workflows" else definitions.problems
        found += [(problem, None) for problem in (*content.problems(source), *judge(source))]
    for problem, code in found:
        check.add(problem, code, source.listing.details)
