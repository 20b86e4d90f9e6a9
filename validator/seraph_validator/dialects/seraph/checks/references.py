"""Names that refer to a contribution of this package, of another one, or of Seraph itself."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.checks.facts import CATALOGUE, WORKFLOW_TOOLS, Claim, Facts, Reference
from seraph_validator.dialects.seraph.model.names import file_stem, workflow_tool_name
from seraph_validator.dialects.seraph.releases.bundled import CATALOGUE_ITEMS, CORE_PACKAGES, FIRST_PARTY_PREFIX
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from seraph_validator.dialects.base import TreePackage
    from seraph_validator.options import Options

_CONSEQUENCES = {
    "skills": "the skill is never active",
    "workflows": "the workflow is never offered",
    "runbooks": "the runbook is shown as blocked",
    "starter_packs": "the starter pack never becomes ready",
    "toolset_presets": "the preset cannot offer it",
    "workflow_runtimes": "workflows that rely on this default are never offered",
}
_LABELS = {CATALOGUE: "item in Seraph's catalogue", WORKFLOW_TOOLS: "workflow's tool"}


class _Names:
    """Names by type, with did-you-mean."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self.by_type: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_file: dict[tuple[str, str], str] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        for claim in claims:
            self.add(claim.listing.kind.key, claim.name)
            self._by_file[claim.listing.kind.key, file_stem(claim.listing.path)] = claim.name

    def add(self, type_key: str, name: str) -> None:
        self.by_type[type_key][name] = None
        if type_key == "workflows":
            self.by_type[WORKFLOW_TOOLS][workflow_tool_name(name)] = None

    def hint(self, type_key: str, name: str) -> str | None:
        if (meant := self._by_file.get((type_key, file_stem(name)))) and slug(meant) != slug(name):
            return f"refer to it by its `name`, not by its file: {quote(meant)}"
        if type_key not in self._vocabularies:
            self._vocabularies[type_key] = Vocabulary(self.by_type[type_key])
        meant = self._vocabularies[type_key].nearest(name)
        return meant and f"did you mean {quote(meant)}?"


def check_references(packages: Sequence[TreePackage], options: Options) -> None:
    claims = [
        claim for package in packages for claim in package.summary.facts.claims if claim.loads or not options.reference
    ]
    known = _Names(claims)
    for types in CORE_PACKAGES.values():
        for type_key, names in types.items():
            for name in names:
                known.add(type_key, name)
    for name in CATALOGUE_ITEMS:
        known.add(CATALOGUE, name)
    for package in packages:
        if not package.installed and package.summary.facts.references:
            _check_package(package, known, options)


def _check_package(package: TreePackage, known: _Names, options: Options) -> None:
    facts: Facts = package.summary.facts
    disabled = {claim.name for claim in facts.claims if claim.listing.kind.key == "skills" and not claim.enabled}
    reported: set[tuple[str, str]] = set()
    own: _Names | None = None
    for reference in facts.references:
        listing, target, name, place, loads = reference
        if (listing.kind.key, target) == ("workflows", "skills") and name in disabled:
            message = f"the skill {quote(name)} is disabled, so the workflow is not offered until someone enables it"
            package.context.report(
                Diagnostic(rules.DANGLING_REFERENCE, place, message, "enable the skill, or do not require it")
            )
        if name in known.by_type[target] or (target == CATALOGUE and name.startswith(FIRST_PARTY_PREFIX)):
            continue
        if loads if options.reference else target not in facts.uncertain and (target, name) not in reported:
            reported.add((target, name))
            own = own or _Names(facts.claims)
            _report(package, reference, own.hint(target, name) or known.hint(target, name))


def _report(package: TreePackage, reference: Reference, guess: str | None) -> None:
    listing, target, name, place, _ = reference
    label = _LABELS.get(target) or TYPES[target].label
    message = f"no {label} is named {quote(name)}, so {_CONSEQUENCES[listing.kind.key]}"
    hint = guess or "add it to the package; if another package supplies it, name that one with `--installed`"
    if target == CATALOGUE:
        hint = guess or "remove it: only the skills and MCP servers of Seraph's catalogue can be installed this way"
    upstream = "missing_mcp_server_reference" if target == "mcp_servers" else None
    package.context.report(
        Diagnostic(rules.DANGLING_REFERENCE, place, message, hint, upstream=upstream, details=listing.details)
    )
