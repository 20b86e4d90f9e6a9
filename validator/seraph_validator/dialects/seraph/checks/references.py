"""Names that refer to a contribution of this package, of another one, or of Seraph itself."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.checks.facts import Claim, Facts, Reference, TreeDiagnostics
from seraph_validator.dialects.seraph.releases import FIRST_PARTY_PREFIX, Release
from seraph_validator.dialects.seraph.releases.contribution_types import CATALOGUE, WORKFLOW_TOOLS
from seraph_validator.dialects.seraph.releases.derived import WORKFLOW_TOOL_PREFIX, file_stem, workflow_tool_name
from seraph_validator.dialects.seraph.rules import packages as rules

_LABELS = {CATALOGUE: "item in Seraph's catalogue", WORKFLOW_TOOLS: "workflow's tool"}


class _Names:
    """Names by type, with did-you-mean."""

    def __init__(self, release: Release, claims: Iterable[Claim]) -> None:
        self._tool_types = [row.key for row in release.types.values() if row.is_tool]
        self.by_type: dict[str, dict[str, None]] = defaultdict(dict)
        self._by_file: dict[tuple[str, str], str] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        for claim in claims:
            self.add(claim.listing.type, claim.name)
            self._by_file[claim.listing.type, file_stem(claim.listing.path)] = claim.name

    def add(self, type_key: str, name: str) -> None:
        self.by_type[type_key][name] = None
        if type_key in self._tool_types:
            self.by_type[WORKFLOW_TOOLS][workflow_tool_name(name)] = None

    def resolves(self, reference: Reference) -> bool:
        return reference.name in self.by_type[reference.field.target]

    def hint(self, type_key: str, name: str) -> str | None:
        if (meant := self._by_file.get((type_key, file_stem(name)))) and slug(meant) != slug(name):
            return proposing(name, meant, f"refer to it by its `name`, not by its file: {quote(meant)}")
        if type_key not in self._vocabularies:
            self._vocabularies[type_key] = Vocabulary(self.by_type[type_key])
        meant = self._vocabularies[type_key].nearest(name)
        return meant and did_you_mean(name, meant)


def check_references(packages: Sequence[TreePackage], release: Release) -> TreeDiagnostics:
    """Each name that nothing has is reported once in a package, unless a mistake there may hide its holder."""
    known = _known_names(release, (claim for package in packages for claim in package.summary.facts.claims))
    claims = (claim for package in packages for claim in package.summary.facts.claims)
    skill_tools = {claim.name: claim.tools for claim in claims if claim.listing.type == "skills"}
    for package in (package for package in packages if not package.installed):
        facts: Facts = package.summary.facts
        disabled = {(claim.listing.type, claim.name) for claim in facts.claims if not claim.enabled}
        dangling: dict[tuple[str, str], Reference] = {}
        for reference in facts.references:
            target, name = reference.field.target, reference.name
            if reference.field.must_be_enabled and (target, name) in disabled:
                label, user = release.types[target].label, release.types[reference.listing.type].label
                message = (
                    f"the {label} {quote(name)} is disabled, so the {user} is not offered until someone enables it"
                )
                hint = f"enable the {label}, or do not require it"
                yield package, Diagnostic(rules.DANGLING_REFERENCE, reference.place, message, hint)
            elif target == "skills" and (unready := _unready_skill(release, reference, skill_tools.get(name))):
                yield package, unready
            if not known.resolves(reference) and target not in facts.uncertain:
                dangling.setdefault((target, name), reference)
        yield from _dangling(release, package, list(dangling.values()), known)


def _unready_skill(release: Release, reference: Reference, tools: tuple[str, ...] | None) -> Diagnostic | None:
    """Workflows and starter packs judge a skill without workflow tools, and starter packs without aliases too.

    `tools` are those that the skill requires, if a package of the tree has it.
    """
    user = release.types[reference.listing.type]
    if tools is None and user.is_tool and reference.name in release.inactive_skills:
        message = (
            f"the bundled skill {quote(reference.name)} is inactive in a fresh Seraph, so {user.if_dangling} there"
        )
        return Diagnostic(rules.DANGLING_REFERENCE, reference.place, message, "do not require it, or tell operators")
    for tool in tools or ():
        is_alias = tool in release.tool_aliases and not user.is_tool
        if is_alias or tool.startswith(WORKFLOW_TOOL_PREFIX):
            message = (
                f"the skill requires {quote(tool)}, which does not count for a {user.label}, so {user.if_dangling}"
            )
            hint = (
                f"write {quote(release.canonical_name(tool))} in the skill"
                if is_alias
                else "do not list the skill here"
            )
            return Diagnostic(rules.DANGLING_REFERENCE, reference.place, message, hint)
    return None


def check_references_as_seraph(packages: Sequence[TreePackage], release: Release) -> TreeDiagnostics:
    """Seraph's validator sees only the files that load, and reports every use."""
    known = _known_names(release, (claim for each in packages for claim in each.summary.facts.claims if claim.loads))
    for package in (package for package in packages if not package.installed):
        dangling = [each for each in package.summary.facts.references if each.loads and not known.resolves(each)]
        yield from _dangling(release, package, dangling, known)


def _known_names(release: Release, claims: Iterable[Claim]) -> _Names:
    known = _Names(release, claims)
    for types in (*release.core_packages.values(), {CATALOGUE: release.catalogue_items}):
        for type_key, names in types.items():
            for name in names:
                known.add(type_key, name)
    return known


def _dangling(release: Release, package: TreePackage, references: list[Reference], known: _Names) -> TreeDiagnostics:
    if not references:
        return
    own = _Names(release, package.summary.facts.claims)
    for listing, field, name, place, _ in references:
        target = release.types.get(field.target)
        label = target.label if target else _LABELS.get(field.target, "contribution")
        message = f"no {label} is named {quote(name)}, so {release.types[listing.type].if_dangling}"
        hint = "add it to the package; if another package supplies it, name that one with `--installed`"
        if field.target == CATALOGUE:
            hint = "remove it: only the skills and MCP servers of Seraph's catalogue can be installed this way"
        hint = own.hint(field.target, name) or known.hint(field.target, name) or hint
        if field.target == CATALOGUE and name.startswith(FIRST_PARTY_PREFIX):
            message = f"a package never counts as an installed item, so {release.types[listing.type].if_dangling}"
            hint = "remove it, and tell operators in the description to install that package"
        diagnostic = Diagnostic(rules.DANGLING_REFERENCE, place, message, hint)
        yield package, diagnostic.with_upstream(field.code, listing.details)
