"""Seraph's implementation of the dialect interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Rule, rules_in
from seraph_validator.core.files import Files
from seraph_validator.core.files.discovery import FoundFile, FoundFiles
from seraph_validator.dialects.base import Dialect, EditorSchema, PackageLocation, Summary, TreePackage
from seraph_validator.dialects.seraph.check import check_package, relate
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE, MANIFEST_NAMES, Release, release_for
from seraph_validator.dialects.seraph.rules import contributions, packages
from seraph_validator.options import Options
from seraph_validator.results import Report, Skipped

if TYPE_CHECKING:
    from seraph_validator.dialects.description import Description, Part
    from seraph_validator.dialects.running import DryRun, RunRequest, ToolHelp, WorkflowOutline
    from seraph_validator.dialects.scaffolding import FixFiles, Identity, Migration, NewPackage


def _find(found_files: FoundFiles, options: Options) -> list[PackageLocation]:
    """A location's `detail` is the contribution root, if any, that hides it from Seraph's own search."""
    release = release_for(options.seraph_version)
    files = [file for file in found_files.files if file.name in MANIFEST_NAMES or not options.reference]
    folders = {file.parts for file in files}
    found: dict[object, PackageLocation] = {}
    for file in files:
        hidden_by = release.type_of_folder("/".join(file.parts))
        if hidden_by and (options.reference or _is_content(release, file, folders)):
            found_files.skipped.append(Skipped(file.path, f"Seraph looks for no package below `{hidden_by.root}/`"))
        else:
            # Seraph takes two manifests in one folder as two packages; to an author they are one mistake.
            identity = os.path.realpath(file.path) if options.reference else file.parts
            found.setdefault(identity, PackageLocation("seraph", file.folder, file.name, hidden_by and hidden_by.root))
    return list(found.values())


def _is_content(release: Release, file: FoundFile, packages: set[tuple[str, ...]]) -> bool:
    """Whether a manifest lies below a contribution root inside another package."""
    above = (length for length in range(len(file.parts)) if file.parts[:length] in packages)
    return any(release.type_of_folder("/".join(file.parts[length:])) for length in above)


class Seraph(Dialect[SeraphPackage]):
    find = staticmethod(_find)

    tree_rules = frozenset({"name-clash", "package-id-clash"})
    rules_broken_by_any_edit = frozenset({packages.BAD_SIGNATURE.id})
    refuses_downgrades = True
    has_workflows = True
    starter_types = tuple(DEFAULT_RELEASE.types)
    default_starter = "skills"
    scaffold_options = ("trust", "kind")

    def check(self, location: PackageLocation, context: Context) -> tuple[Summary, SeraphPackage | None]:
        return check_package(location, context, release_for(context.options.seraph_version))

    def relate(self, packages: Sequence[TreePackage], options: Options) -> None:
        relate(packages, options, release_for(options.seraph_version))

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

    def workflows(self, package: SeraphPackage) -> Mapping[str, WorkflowOutline]:
        from seraph_validator.dialects.seraph.dry_run import outlines

        return outlines(package)

    def dry_run(self, package: SeraphPackage, files: Files, request: RunRequest) -> DryRun:
        from seraph_validator.dialects.seraph.dry_run import dry_run

        return dry_run(package, files, request)

    def tools(self) -> Mapping[str, ToolHelp]:
        from seraph_validator.dialects.seraph.tool_help import tool_help

        return tool_help(DEFAULT_RELEASE)

    def notes_after_fix(self, package: SeraphPackage, files: Files) -> Iterator[str]:
        from seraph_validator.dialects.seraph.model.digests import governance_digest

        signature = package.manifest.signature
        if signature and signature.digest != (digest := governance_digest(files, package)):
            yield f"these fixes leave the signature stale: sign the package again, with the digest {digest}"

    def scaffold(self, identity: Identity, types: Sequence[str], options: Mapping[str, Any]) -> NewPackage:
        from seraph_validator.dialects.seraph.scaffold import scaffold

        return scaffold(DEFAULT_RELEASE, identity, types, **options)

    def migrate(self, source: str, folder: str, identity: Identity, fix: FixFiles) -> Migration:
        from seraph_validator.dialects.seraph.migrate import migrate

        return migrate(DEFAULT_RELEASE, source, folder, identity, fix)

    def editor_schemas(self) -> Iterator[EditorSchema]:
        """Editors match whole paths, so `mcp/**` would catch a clone in `~/mcp`."""
        yield EditorSchema(DEFAULT_RELEASE.manifest_schema, yaml_files=MANIFEST_NAMES)
        for row in DEFAULT_RELEASE.types.values():
            if row.schema and row.format == "yaml":
                yield EditorSchema(f"seraph/{row.schema}", yaml_files=[f"{row.root}/*.yaml", f"{row.root}/*.yml"])
            elif row.schema and row.format == "json":
                yield EditorSchema(f"seraph/{row.schema}", json_files=[f"{row.root}/*.json"])

    def yaml_schemas(self, package: SeraphPackage, manifest: str) -> Mapping[str, str]:
        # A comment in any file would spoil a signature.
        if package.manifest.signature:
            return {}
        rows = {each.path: package.release.types[each.type] for each in package.contributions}
        named = {path: f"seraph/{row.schema}" for path, row in rows.items() if row.schema and row.format == "yaml"}
        return {manifest: package.release.manifest_schema} | named


DIALECT = Seraph()
