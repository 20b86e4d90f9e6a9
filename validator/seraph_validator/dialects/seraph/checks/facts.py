"""What one package offers to other packages and asks of them, kept once its files are closed."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.values import as_text, names_at
from seraph_validator.dialects.seraph.model.names import WORKFLOW_TOOL_PREFIX
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.core.diagnostics import Place, Route
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.dialects.seraph.reading.manifest import Listing, ManifestSource

CATALOGUE = "catalogue"
WORKFLOW_TOOLS = "workflow_tools"
# For each type: the fields that hold names, and what those names refer to.
_REFERENCES: dict[str, dict[tuple[str, ...], str]] = {
    "skills": {("requires", "tools"): WORKFLOW_TOOLS},
    "workflows": {
        ("requires", "skills"): "skills",
        ("runtime_profile",): "workflow_runtimes",
        ("output_surface",): "canvas_outputs",
    },
    "runbooks": {("workflow",): "workflows", ("starter_pack",): "starter_packs"},
    "starter_packs": {("skills",): "skills", ("workflows",): "workflows", ("install_items",): CATALOGUE},
    "toolset_presets": {("include_mcp_servers",): "mcp_servers", ("include_tools",): WORKFLOW_TOOLS},
    "workflow_runtimes": {("default_output_surface",): "canvas_outputs"},
}


class Claim(NamedTuple):
    """A name that a contribution takes."""

    listing: Listing
    name: str
    place: Place
    loads: bool
    enabled: bool


class Reference(NamedTuple):
    listing: Listing
    target: str
    """The type that the name must belong to."""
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


def gather(manifest: ManifestSource, sources: list[ContributionSource], passes_gates: bool) -> Facts:
    claims, uncertain = (
        [],
        {key for key in TYPES if manifest.reported.touches("contributes", key)} if manifest.diagnostics else set(),
    )
    for source in sources:
        if source.model.name and source.text is not None:
            place = source.document.at("id" if source.kind.key == "runbooks" else "name")
            enabled = bool(source.fields.get("enabled", True))
            claims.append(Claim(source.listing, source.model.name, place, source.loads, enabled))
        if not source.model.name or source.reported.at_or_above("name"):
            uncertain.add(source.kind.key)
    references = tuple(reference for source in sources for reference in _references(source))
    return Facts(passes_gates, manifest.document.at("id"), tuple(claims), references, tuple(uncertain))


def _references(source: ContributionSource) -> Iterator[Reference]:
    for field, target in _REFERENCES.get(source.kind.key, {}).items():
        names: list[tuple[Route, str]] = list(names_at(source.fields, *field))
        if len(field) == 1 and (single := as_text(source.fields.get(field[0]))):
            names = [(field, single)]
        for route, name in names:
            is_name = target != WORKFLOW_TOOLS or name.startswith(WORKFLOW_TOOL_PREFIX)
            if is_name and (source.loads or not source.reported.at_or_above(*route)):
                yield Reference(source.listing, target, name, source.document.at(*route), source.loads)
