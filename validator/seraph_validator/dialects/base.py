"""The interface of a package format. The pipeline and the commands reach a format through this alone."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Rule
from seraph_validator.core.files import Files, Folder
from seraph_validator.core.files.discovery import FoundFiles
from seraph_validator.options import Options, UsageError
from seraph_validator.results import Report

if TYPE_CHECKING:
    from seraph_validator.dialects.assisting import Guide
    from seraph_validator.dialects.description import Description, Part
    from seraph_validator.dialects.migration import LooseFiles, Migration, Source
    from seraph_validator.dialects.running import DryRun, RunRequest, ToolHelp, WorkflowOutline
    from seraph_validator.dialects.scaffolding import Addition, FixFiles, Identity, NewPackage

Package = TypeVar("Package")
"""A dialect's model of a package whose manifest can be used."""


class PackageLocation(NamedTuple):
    dialect: str
    root: str
    """Its folder or archive, as findings show it."""
    manifest: str
    """Relative to `root`; empty for an archive, which is not open yet."""
    detail: Any = None
    """Whatever `find` wants to tell `check`. It must pickle, and be hashable."""

    @property
    def is_archive(self) -> bool:
        return not self.manifest


class Summary(NamedTuple):
    """What is kept of a package once its files are closed."""

    id: str | None = None
    version: str | None = None
    name: str | None = None
    manifest: str | None = None
    """Replaces the location's, once known."""
    facts: Any = None
    """What `relate` needs. It must pickle, and be small: a tree may hold 10,000 packages."""
    is_foreign: bool = False
    """The file has a manifest's name, but belongs to some other program."""
    upstream_details: Mapping[str, Any] | None = None
    """What the format's own report says of the package beside its findings."""


class TreePackage(NamedTuple):
    """A checked package, among the others of its tree."""

    location: PackageLocation
    summary: Summary
    context: Context
    """Takes further findings. It reads a file again only to show one."""
    installed: bool
    """Named by `--installed`: it supplies names, and is not reported on."""
    has_real_neighbour: bool = False
    """Whether its target holds a package, of any dialect, that is not foreign."""


class Cursor(NamedTuple):
    """Where an editor asks for help."""

    location: PackageLocation
    files: Files
    """With the unsaved text."""
    file: str
    """Relative to the package."""
    offset: int
    """Into the file's `Text.content`."""
    options: Options
    neighbours: Sequence[tuple[PackageLocation, Summary]]
    """The other packages of the tree, and the installed ones."""


class EditorSchema(NamedTuple):
    """A schema for `seraph-kit editor` to copy into a repository, and the files that it describes."""

    name: str
    yaml_files: Sequence[str] = ()
    """Patterns for the ends of paths."""
    json_files: Sequence[str] = ()
    content: bytes | None = None
    """For one that is not among the published schemas."""


class Dialect(ABC, Generic[Package]):
    """With the abstract methods alone, every command works or says that the format has no such thing.

    A validation loads this class, so the methods that it does not need import their modules when they are called.
    """

    # Validating

    @abstractmethod
    def find(self, found_files: FoundFiles, options: Options) -> list[PackageLocation]:
        """The packages among the files that this dialect claims, in order. Any it passes over go into `skipped`."""

    def open_files(self, location: PackageLocation) -> Files:
        """Raises a `ReadError` for an archive that cannot be opened."""
        return Folder(location.root)

    @abstractmethod
    def check(self, location: PackageLocation, context: Context) -> tuple[Summary, Package | None]:
        """Load and judge one package by itself, reading only through `context`. This may run in another process."""

    def relate(self, packages: Sequence[TreePackage], options: Options) -> None:
        """Judge the packages of one target together: references and clashes."""

    @abstractmethod
    def rules(self) -> Iterable[Rule]:
        """Every rule that belongs to this dialect alone."""

    tree_rules: frozenset[str] = frozenset()
    """Ids of the rules that may fire only because of another package."""
    unchecked_rules: frozenset[str] = frozenset()
    """Ids of the rules that say that something was not checked. No comment or baseline hides them."""

    def render_report(self, report: Report) -> str:
        """`--format DIALECT`: the report in the shape of the format's own validator."""
        raise UsageError("this format has no report of its own: choose another `--format`")

    # Describing, for `inspect`, `diff` and prompt budgets

    @abstractmethod
    def parts(self, package: Package, files: Files) -> tuple[Part, ...]:
        """The contributions. A budget asks for these alone, since they need no digest of the whole package."""

    @abstractmethod
    def describe(self, package: Package, files: Files) -> Description:
        """Raises a `ReadError` if a file that a digest covers cannot be read."""

    @abstractmethod
    def version_key(self, version: str) -> Any:
        """A value by which versions sort. Raises `ValueError` for a text that is no version."""

    refuses_downgrades = False

    # Workflows, for `dry-run`, `test` and `explain`

    has_workflows = False

    def workflows(self, package: Package) -> Mapping[str, WorkflowOutline]:
        return {}

    def why_not_runnable(self, package: Package) -> str | None:
        """For a package whose workflows, if it has any, the host does not run as they are written."""
        return None

    def dry_run(self, package: Package, files: Files, request: RunRequest) -> DryRun:
        """Of a workflow that loads. It calls no tool and writes nothing."""
        raise UsageError("this format has no workflows")

    def tools(self) -> Mapping[str, ToolHelp]:
        """The host's own tools, by name and by alias."""
        return {}

    # Authoring

    rules_broken_by_any_edit: frozenset[str] = frozenset()
    """Rule ids, such as that of a signature, which must not keep `--fix` from editing."""

    def notes_after_fix(self, package: Package, files: Files) -> Iterable[str]:
        """What the author must still do because `--fix` edited these files."""
        return ()

    starter_types: tuple[str, ...] = ()
    """What `new --with` takes."""
    default_starter = ""
    scaffold_options: tuple[str, ...] = ()
    """The options of `new` that only this dialect has."""

    def scaffold(self, identity: Identity, types: Sequence[str], options: Mapping[str, Any]) -> NewPackage:
        """Raises `UsageError` for an id or a name that the host would refuse."""
        raise UsageError("this format has no scaffold")

    def addition(self, package: Package, files: Files, type_key: str, name: str) -> Addition:
        """One of `starter_types`, under a name of lower-case words and hyphens. Raises `UsageError` if it is taken."""
        raise UsageError("this format has no starters to add")

    def migrate(
        self, source: Source, folder: str, identity: Identity, options: Mapping[str, Any], fix: FixFiles
    ) -> Migration:
        """A valid package, meant for `folder`, of as much as the host takes. Nothing is written."""
        raise UsageError("this format has no migration")

    def loose_files(self, workspace: Folder) -> LooseFiles | None:
        """What the host reads in its own folder, outside any package."""
        return None

    def guide(self, cursor: Cursor) -> Guide | None:
        """What may be written in the cursor's file, which need not parse or be listed. None if nothing is known."""
        return None

    def editor_schemas(self) -> Iterable[EditorSchema]:
        return ()

    def why_no_editor_files(self, package: Package) -> str | None:
        """For a package that an editor's settings and schemas would spoil, if they were put in its folder."""
        return None

    def yaml_schemas(self, package: Package, manifest: str) -> Mapping[str, str]:
        """The schema's name for each YAML file that may be given a comment which names it."""
        return {}
