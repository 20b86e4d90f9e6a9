"""A package that is being written, and the files and names that it can refer to."""

from collections.abc import Iterator

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.values import as_mapping, names_at
from seraph_validator.dialects.assisting import Target, Term, document_of, files_below
from seraph_validator.dialects.base import Cursor
from seraph_validator.dialects.seraph.checks.content import NOT_CONTENT
from seraph_validator.dialects.seraph.checks.facts import Facts
from seraph_validator.dialects.seraph.model.package import normalise_path
from seraph_validator.dialects.seraph.reading.manifest import is_format_2, is_meant_as_format_2
from seraph_validator.dialects.seraph.releases.contribution_types import (
    CATALOGUE,
    WORKFLOW_TOOLS,
    ContributionType,
    ReferenceField,
)
from seraph_validator.dialects.seraph.releases.derived import file_stem, workflow_tool_name
from seraph_validator.dialects.seraph.releases.history import FIRST_WITH_FORMAT_2, release_for


class Draft:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.manifest = as_mapping(document_of(cursor.files, cursor.location.manifest, "yaml").value)
        self.is_format_2 = is_format_2(self.manifest) or is_meant_as_format_2(self.manifest)
        self.release = release_for(cursor.options.seraph_version or (FIRST_WITH_FORMAT_2 if self.is_format_2 else None))

    def is_listed(self, key: str, path: str) -> bool:
        return path in self._listed(key)

    def contributions(self, row: ContributionType) -> Iterator[tuple[str, Document]]:
        """The name and the content of each listed file of a type."""
        listed, files = self._listed(row.key), self.cursor.files
        for path in files_below(files, row.root) if listed else ():
            if path in listed and row.format != "text":
                document = document_of(files, path, row.format)
                yield row.name(as_mapping(document.value).get(row.name_field), path, ""), document

    def files(self, folder: str, row: ContributionType | None, written: str) -> Iterator[Term]:
        """What a list under `contributes` may name. `row` is None where any file will do."""
        for path in files_below(self.cursor.files, folder):
            is_content = "/_" not in path and file_stem(path).lower() not in NOT_CONTENT
            target = _target(row, path)._replace(route=None) if row else Target(path)
            term = Term(path, "file", row.label if row else "", target=target)
            yield term._replace(is_offered=is_content and (row is None or row.fits(path)))
            if path != written and path == normalise_path(written):
                yield term._replace(value=written, is_offered=False)

    def names(self, field: ReferenceField) -> Iterator[Term]:
        """Those of this package, then of the others, then of Seraph itself."""
        if field.target == CATALOGUE:
            yield from (Term(name, "reference", "in Seraph's catalogue") for name in self.release.catalogue_items)
        elif field.target == WORKFLOW_TOOLS:
            for term in self.names(ReferenceField(field.path, "workflows")):
                yield term._replace(value=workflow_tool_name(term.value), kind="tool")
        else:
            yield from self._names(self.release.types[field.target], must_be_enabled=field.must_be_enabled)

    def _names(self, row: ContributionType, *, must_be_enabled: bool) -> Iterator[Term]:
        def term(name: str, owner: str, target: Target | None, is_enabled: object) -> Term:
            is_offered = bool(is_enabled) or not must_be_enabled
            return Term(name, "reference", f"{label} {owner}", target=target, is_offered=is_offered)

        label = row.label
        for name, document in self.contributions(row):
            is_enabled = as_mapping(document.value).get("enabled", True)
            yield term(name, "of this package", _target(row, document.text.name), is_enabled)
        for index, (_, summary) in enumerate(self.cursor.neighbours):
            # A package replaces the installed version of itself.
            if isinstance(summary.facts, Facts) and summary.id != self.manifest.get("id"):
                for claim in summary.facts.claims:
                    if claim.listing.type == row.key:
                        target = _target(row, claim.listing.path, index)
                        yield term(claim.name, f"of {summary.id or 'another package'}", target, claim.enabled)
        for types in self.release.core_packages.values():
            for name in types.get(row.key, ()):
                yield term(name, "that comes with Seraph", None, name not in self.release.inactive_skills)

    def _listed(self, key: str) -> set[str]:
        return {normalise_path(path) for _, path in names_at(self.manifest, "contributes", key)}


def _target(row: ContributionType, path: str, neighbour: int | None = None) -> Target:
    if row.format == "text":
        return Target(path, neighbour=neighbour)
    return Target(path, row.format, (row.name_field,), ("description",), neighbour=neighbour)
