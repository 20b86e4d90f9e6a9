"""Amadeus's implementation of the dialect interface."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Rule, rules_in
from seraph_validator.core.files import Files, Folder
from seraph_validator.dialects.amadeus.check import check_package, relate
from seraph_validator.dialects.amadeus.discovery import find
from seraph_validator.dialects.amadeus.model.kinds import STARTER_KINDS
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, SCHEMAS
from seraph_validator.dialects.base import Cursor, Dialect, EditorSchema, PackageLocation
from seraph_validator.results import Report

if TYPE_CHECKING:
    from seraph_validator.dialects.assisting import Guide
    from seraph_validator.dialects.description import Description, Part
    from seraph_validator.dialects.migration import Migration, Source
    from seraph_validator.dialects.scaffolding import Addition, FixFiles, Identity, NewPackage


class Amadeus(Dialect[AmadeusPackage]):
    find = staticmethod(find)
    check = staticmethod(check_package)
    relate = staticmethod(relate)

    tree_rules = frozenset({"same-package-id", "skill-name-clash"})
    unchecked_rules = frozenset({"too-large"})
    starter_types = tuple(STARTER_KINDS)
    default_starter = "skill"
    scaffold_options = ("wheel",)

    def open_files(self, location: PackageLocation) -> Files:
        if not location.is_archive:
            return Folder(location.root)
        from seraph_validator.dialects.amadeus.wheels.archive import Archive

        return Archive(location.root)

    def rules(self) -> Iterable[Rule]:
        from seraph_validator.dialects.amadeus.rules import archives, manifests, themes

        return rules_in(manifests, themes, archives)

    def render_report(self, report: Report) -> str:
        from seraph_validator.dialects.amadeus.report import render

        return render(report)

    def parts(self, package: AmadeusPackage, files: Files) -> tuple[Part, ...]:
        from seraph_validator.dialects.amadeus.describe import parts

        return parts(package)

    def describe(self, package: AmadeusPackage, files: Files) -> Description:
        from seraph_validator.dialects.amadeus.describe import describe

        return describe(package)

    def version_key(self, version: str) -> Any:
        """The precedence of Semantic Versioning."""
        release, _, prerelease = version.partition("+")[0].partition("-")
        labels = [(0, int(label), "") if label.isdigit() else (1, 0, label) for label in prerelease.split(".")]
        return [int(number) for number in release.split(".")], not prerelease, labels

    def scaffold(self, identity: Identity, types: Sequence[str], options: Mapping[str, Any]) -> NewPackage:
        from seraph_validator.dialects.amadeus.scaffold import scaffold

        return scaffold(identity, types, **options)

    def addition(self, package: AmadeusPackage, files: Files, type_key: str, name: str) -> Addition:
        from seraph_validator.dialects.amadeus.addition import addition

        return addition(package, type_key, name)

    def guide(self, cursor: Cursor) -> Guide | None:
        from seraph_validator.dialects.amadeus.assist import guide

        return guide(cursor)

    def migrate(
        self, source: Source, folder: str, identity: Identity, options: Mapping[str, Any], fix: FixFiles
    ) -> Migration:
        from seraph_validator.dialects.amadeus.migrate import migrate

        return migrate(source, identity, fix, **options)

    def editor_schemas(self) -> Iterator[EditorSchema]:
        """Both versions, and a schema that picks one by the manifest's `schema` field."""
        yield from map(EditorSchema, SCHEMAS.values())
        (_, older), (version, newer) = SCHEMAS.items()
        chooser = {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Amadeus manifest",
            "if": {"properties": {"schema": {"const": version}}, "required": ["schema"]},
            "then": {"$ref": f"{newer.partition('/')[2]}.schema.json"},
            "else": {"$ref": f"{older.partition('/')[2]}.schema.json"},
        }
        content = json.dumps(chooser, indent=2).encode() + b"\n"
        yield EditorSchema("amadeus/manifest", json_files=[MANIFEST], content=content)


DIALECT = Amadeus()
