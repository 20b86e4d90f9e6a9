"""What one package offers to other packages and asks of them, kept once its files are closed."""

from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.values import as_text, names_at
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.reading.source import ContributionSource, Listing, ManifestSource
from seraph_validator.dialects.seraph.releases.contribution_types import WORKFLOW_TOOLS, ReferenceField
from seraph_validator.dialects.seraph.releases.derived import WORKFLOW_TOOL_PREFIX, required_tools

TreeDiagnostics = Iterator[tuple[TreePackage, Diagnostic]]


class Claim(NamedTuple):
    """A name that a contribution takes."""

    listing: Listing
    name: str
    place: Place
    loads: bool
    enabled: bool
    tools: tuple[str, ...] = ()
    """Those that it requires, as they are spelt."""


class Reference(NamedTuple):
    listing: Listing
    field: ReferenceField
    name: str
    place: Place
    loads: bool


class Facts(NamedTuple):
    passes_gates: bool = False
    """Whether Seraph's validator gets as far as the contributions."""
    id_place: Place | None = None
    claims: tuple[Claim, ...] = ()
    references: tuple[Reference, ...] = ()
    uncertain: tuple[str, ...] = ()
    """Types in which a reported mistake hides some name."""


def gather_facts(manifest: ManifestSource, sources: list[ContributionSource], passes_gates: bool) -> Facts:
    claims, uncertain = [], set()
    if manifest.diagnostics:
        uncertain = {key for key in manifest.release.types if manifest.reported.touches("contributes", key)}
    for source in sources:
        if source.model.name and source.text is not None:
            place = source.document.at(source.type.name_field)
            enabled = bool(source.fields.get("enabled", True))
            tools = tuple(name for _, name in required_tools(source.fields))
            claims.append(Claim(source.listing, source.model.name, place, source.loads, enabled, tools))
        if not source.model.name or source.reported.at_or_above("name"):
            uncertain.add(source.type.key)
    references = tuple(reference for source in sources for reference in _references(source))
    return Facts(passes_gates, manifest.document.at("id"), tuple(claims), references, tuple(uncertain))


def _references(source: ContributionSource) -> Iterator[Reference]:
    for field in source.type.references:
        keys = tuple(field.path.split("."))
        names = names_at(source.fields, *keys)
        if len(keys) == 1 and (single := as_text(source.fields.get(keys[0]))):
            names = [(keys, single)]
        for route, name in names:
            is_name = field.target != WORKFLOW_TOOLS or name.startswith(WORKFLOW_TOOL_PREFIX)
            if is_name and (source.loads or not source.reported.at_or_above(*route)):
                yield Reference(source.listing, field, name, source.document.at(*route), source.loads)
