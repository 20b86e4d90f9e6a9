"""Seraph's implementation of the dialect interface."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import rules_in
from seraph_validator.dialects.base import Dialect, EditorSchema, PackageLocation
from seraph_validator.dialects.seraph.check import check_package
from seraph_validator.dialects.seraph.checks.relations import relate
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.releases.contribution_types import MANIFEST_NAMES, TYPES, type_of_folder
from seraph_validator.dialects.seraph.rules import contributions, packages
from seraph_validator.results import Skipped

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from seraph_validator.core.diagnostics import Rule
    from seraph_validator.core.files import Files
    from seraph_validator.core.files.discovery import FoundFile, FoundFiles
    from seraph_validator.dialects.description import Description, Part
    from seraph_validator.dialects.scaffolding import FixFiles, Identity, Migration, NewPackage
    from seraph_validator.options import Options
    from seraph_validator.results import Report


def _find(found_files: FoundFiles, options: Options) -> list[PackageLocation]:
    """A location's `detail` is the contribution root, if any, that hides it from Seraph's own search."""
    files = [seen for seen in found_files.files if seen.name in MANIFEST_NAMES or not options.reference]
    folders = {seen.parts for seen in files}
    found: dict[object, PackageLocation] = {}
    for seen in files:
        hidden_by = type_of_folder("/".join(seen.parts))
        if hidden_by and (options.reference or _is_content(seen, folders)):
            found_files.skipped.append(Skipped(seen.path, f"Seraph looks for no package below `{hidden_by.root}/`"))
        else:
            # Seraph takes two manifests in one folder as two packages; to an author they are one mistake.
            identity = os.path.realpath(seen.path) if options.reference else seen.parts
            found.setdefault(identity, PackageLocation("seraph", seen.folder, seen.name, hidden_by and hidden_by.root))
    return list(found.values())


def _is_content(seen: FoundFile, packages: set[tuple[str, ...]]) -> bool:
    """Whether a manifest lies below a contribution root inside another package."""
    above = (length for length in range(len(seen.parts)) if seen.parts[:length] in packages)
    return any(type_of_folder("/".join(seen.parts[length:])) for length in above)


class Seraph(Dialect[SeraphPackage]):
    find = staticmethod(_find)
    check = staticmethod(check_package)
    relate = staticmethod(relate)

    rules_broken_by_any_edit = frozenset({packages.BAD_SIGNATURE.id})
    refuses_downgrades = True
    starter_types = tuple(TYPES)
    default_starter = "skills"
    scaffold_options = ("trust", "kind")

    def rules(self) -> Iterable[Rule]:
        return rules_in(packages, contributions)

    def render_report(self, report: Report) -> str:
        from seraph_validator.dialects.seraph.report import render

        return render(report)

    def parts(self, package: SeraphPackage, files: Files) -> tuple[Part, ...]:
        from seraph_validator.dialects.seraph.describe import parts

        return parts(package, files)

    def describe(self, package: SeraphPackage, files: Files) -> Description:
        from seraph_validator.dialects.seraph.describe import describe

        return describe(package, files)

    def version_key(self, version: str) -> Any:
        from packaging.version import Version

        return Version(version)

    def notes_after_fix(self, package: SeraphPackage, files: Files) -> Iterator[str]:
        from seraph_validator.dialects.seraph.model.digests import governance_digest

        signature = package.manifest.signature
        if signature and signature.digest != (digest := governance_digest(files)):
            yield f"these fixes leave the signature stale: sign the package again, with the digest {digest}"

    def scaffold(self, identity: Identity, types: Sequence[str], options: Mapping[str, Any]) -> NewPackage:
        from seraph_validator.dialects.seraph.scaffold import scaffold

        return scaffold(identity, types, **options)

    def migrate(self, source: str, folder: str, identity: Identity, fix: FixFiles) -> Migration:
        from seraph_validator.dialects.seraph.migrate import migrate

        return migrate(source, folder, identity, fix)

    def editor_schemas(self) -> Iterator[EditorSchema]:
        """Editors match whole paths, so `mcp/**` would catch a clone in `~/mcp`."""
        yield EditorSchema("seraph/manifest", yaml_files=MANIFEST_NAMES)
        for row in TYPES.values():
            if row.schema and row.format == "yaml":
                yield EditorSchema(f"seraph/{row.schema}", yaml_files=[f"{row.root}/*.yaml", f"{row.root}/*.yml"])
            elif row.schema and row.format == "json":
                yield EditorSchema(f"seraph/{row.schema}", json_files=[f"{row.root}/*.json"])

    def yaml_schemas(self, package: SeraphPackage, manifest: str) -> Mapping[str, str]:
        # A comment in any file would spoil a signature.
        if package.manifest.signature:
            return {}
        rows = {each.path: TYPES[each.type] for each in package.contributions}
        named = {path: f"seraph/{row.schema}" for path, row in rows.items() if row.schema and row.format == "yaml"}
        return {manifest: "seraph/manifest"} | named


DIALECT = Seraph()
