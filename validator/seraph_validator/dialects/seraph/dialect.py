"""Seraph's implementation of the dialect interface."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Rule, rules_in
from seraph_validator.core.files import Files, Folder
from seraph_validator.dialects.base import Cursor, Dialect, EditorSchema, PackageLocation, Summary, TreePackage
from seraph_validator.dialects.seraph.check import check_package, relate
from seraph_validator.dialects.seraph.discovery import find
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from seraph_validator.dialects.seraph.releases.history import release_for
from seraph_validator.dialects.seraph.rules import contributions, packages
from seraph_validator.options import Options, UsageError
from seraph_validator.results import Report

if TYPE_CHECKING:
    from seraph_validator.dialects.assisting import Guide
    from seraph_validator.dialects.description import Description, Part
    from seraph_validator.dialects.migration import LooseFiles, Migration, Source
    from seraph_validator.dialects.running import DryRun, RunRequest, ToolHelp, WorkflowOutline
    from seraph_validator.dialects.scaffolding import Addition, FixFiles, Identity, NewPackage
    from seraph_validator.dialects.seraph.format2.model import Pack

_NO_STARTERS = (
    "this package is in Seraph's format 2 (`schema_version: 2`), for which there are no starters: "
    "write the file, and list it under `contributes` yourself"
)
_NOT_RUNNABLE = (
    "dry runs and saved cases do not apply to format 2: "
    "Seraph ignores the arguments of such a workflow, and seraph-kit never runs an adapter"
)


class Seraph(Dialect["SeraphPackage | Pack"]):
    find = staticmethod(find)

    tree_rules = frozenset({"name-clash", "package-id-clash", "unmet-dependency"})
    rules_broken_by_any_edit = frozenset({packages.BAD_SIGNATURE.id})
    refuses_downgrades = True
    has_workflows = True
    starter_types = tuple(DEFAULT_RELEASE.types)
    default_starter = "skills"
    scaffold_options = ("trust", "kind")

    def check(self, location: PackageLocation, context: Context) -> tuple[Summary, SeraphPackage | Pack | None]:
        return check_package(location, context, release_for(context.options.seraph_version))

    def relate(self, packages: Sequence[TreePackage], options: Options) -> None:
        relate(packages, options, release_for(options.seraph_version))

    def rules(self) -> Iterable[Rule]:
        from seraph_validator.dialects.seraph.rules import format2

        return rules_in(packages, format2, contributions)

    def render_report(self, report: Report) -> str:
        from seraph_validator.dialects.seraph.report import render

        return render(report)

    def parts(self, package: SeraphPackage | Pack, files: Files) -> tuple[Part, ...]:
        if not isinstance(package, SeraphPackage):
            from seraph_validator.dialects.seraph.format2 import describe as format_2

            return format_2.parts(package, files)
        from seraph_validator.dialects.seraph.describe import parts

        return parts(package, files)

    def describe(self, package: SeraphPackage | Pack, files: Files) -> Description:
        if not isinstance(package, SeraphPackage):
            from seraph_validator.dialects.seraph.format2 import describe as format_2

            return format_2.describe(package, files)
        from seraph_validator.dialects.seraph.describe import describe

        return describe(package, files)

    def version_key(self, version: str) -> Any:
        from packaging.version import Version

        return Version(version)

    def workflows(self, package: SeraphPackage | Pack) -> Mapping[str, WorkflowOutline]:
        from seraph_validator.dialects.seraph.dry_run import outlines

        return outlines(package) if isinstance(package, SeraphPackage) else {}

    def why_not_runnable(self, package: SeraphPackage | Pack) -> str | None:
        return None if isinstance(package, SeraphPackage) else _NOT_RUNNABLE

    def dry_run(self, package: SeraphPackage | Pack, files: Files, request: RunRequest) -> DryRun:
        from seraph_validator.dialects.seraph.dry_run import dry_run

        if not isinstance(package, SeraphPackage):
            raise UsageError(_NOT_RUNNABLE)
        return dry_run(package, request)

    def tools(self) -> Mapping[str, ToolHelp]:
        from seraph_validator.dialects.seraph.tool_help import tool_help

        return tool_help(DEFAULT_RELEASE)

    def notes_after_fix(self, package: SeraphPackage | Pack, files: Files) -> Iterator[str]:
        if isinstance(package, SeraphPackage):
            from seraph_validator.dialects.seraph.model.digests import governance_digest

            signed = package.manifest.signature and package.manifest.signature.digest
            digest = signed and governance_digest(files, package)
        else:
            from seraph_validator.dialects.seraph.format2.model import content_digest

            signed = package.signed_digest
            digest = signed and content_digest(files, package.manifest_path, package.fields)
        if signed != digest:
            yield f"these edits leave the signature stale: sign the package again, with the digest {digest}"

    def scaffold(self, identity: Identity, types: Sequence[str], options: Mapping[str, Any]) -> NewPackage:
        from seraph_validator.dialects.seraph.scaffold import scaffold

        return scaffold(DEFAULT_RELEASE, identity, types, **options)

    def addition(self, package: SeraphPackage | Pack, files: Files, type_key: str, name: str) -> Addition:
        from seraph_validator.dialects.seraph.scaffold import addition

        if not isinstance(package, SeraphPackage):
            raise UsageError(_NO_STARTERS)
        return addition(package, type_key, name)

    def migrate(
        self, source: Source, folder: str, identity: Identity, options: Mapping[str, Any], fix: FixFiles
    ) -> Migration:
        from seraph_validator.dialects.seraph.migrate import migrate

        return migrate(DEFAULT_RELEASE, source, folder, identity, fix)

    def loose_files(self, workspace: Folder) -> LooseFiles:
        from seraph_validator.dialects.seraph.migrate.workspace import loose_files

        return loose_files(workspace)

    def guide(self, cursor: Cursor) -> Guide | None:
        from seraph_validator.dialects.seraph.assist import guide

        return guide(cursor)

    def editor_schemas(self) -> Iterator[EditorSchema]:
        from seraph_validator.dialects.seraph.editor import editor_schemas

        return editor_schemas()

    def why_no_editor_files(self, package: SeraphPackage | Pack) -> str | None:
        if isinstance(package, SeraphPackage):
            return None
        return "Seraph digests and counts every file of a format 2 package, and any new one stops it"

    def yaml_schemas(self, package: SeraphPackage | Pack, manifest: str) -> Mapping[str, str]:
        if not isinstance(package, SeraphPackage):
            return {manifest: DEFAULT_RELEASE.manifest_schema}
        # A comment in any file would spoil a signature.
        if package.manifest.signature:
            return {}
        rows = {each.path: package.release.types[each.type] for each in package.contributions}
        named = {path: f"seraph/{row.schema}" for path, row in rows.items() if row.schema and row.format == "yaml"}
        return {manifest: package.release.manifest_schema} | named


DIALECT = Seraph()
