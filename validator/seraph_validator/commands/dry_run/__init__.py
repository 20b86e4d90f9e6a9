"""Walking through a package's workflow without calling a tool."""

from collections.abc import Mapping
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.core.credentials import Masker
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED
from seraph_validator.core.files import join
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.running import DryRun, Problem, RunRequest, WorkflowOutline
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import LoadedPackage, load_package
from seraph_validator.reporters.text import location as finding_location
from seraph_validator.search import search


class Runner(NamedTuple):
    """One package, ready to have its workflows run. Its methods raise `UsageError`."""

    location: PackageLocation
    loaded: LoadedPackage
    workflows: Mapping[str, WorkflowOutline]

    def choose(self, name: str | None) -> str:
        """The name of a workflow that can be run. It need not be given if there is only one."""
        root = quote(self.location.root, 200)
        if self.loaded.package is None:
            is_too_large = any(each.rule == LIMIT_EXCEEDED.id for each in self.loaded.report.findings)
            what = f"{root} cannot be run" if is_too_large else f"the manifest of {root} cannot be used"
            raise UsageError(f"{what}\n{self._first_error(self.location.manifest)}")
        if not self.workflows:
            reason = dialects.load(self.location.dialect).why_not_runnable(self.loaded.package)
            raise UsageError(reason or f"{root} has no workflow")
        if name is None and len(self.workflows) > 1:
            raise UsageError(f"{root} has several workflows: name {series(self.workflows)}")
        name = next(iter(self.workflows)) if name is None else name
        if name not in self.workflows:
            raise UsageError(f"{root} has no workflow named {quote(name)}; {Vocabulary(self.workflows).hint(name)}")
        if not self.workflows[name].loads:
            raise UsageError(f"the host would not load {quote(name)}\n{self._first_error(self.workflows[name].path)}")
        return name

    def run(self, request: RunRequest) -> DryRun:
        steps = self.workflows[request.workflow].steps
        for step in request.stubs:
            if step not in steps:
                raise UsageError(f"there is a stub for {quote(step)}, but no such step; {Vocabulary(steps).hint(step)}")
        dialect = dialects.load(self.location.dialect)
        with dialect.open_files(self.location) as files:
            return dialect.dry_run(self.loaded.package, files, request)

    @property
    def masker(self) -> Masker:
        return Masker(self.loaded.secrets)

    def place(self, problem: Problem) -> str:
        return f"{join(self.location.root, problem.file)}:{problem.line}:{problem.column}"

    def _first_error(self, path: str) -> str:
        """One in that file, if there is any."""
        file = join(self.location.root, path)
        errors = [each for each in self.loaded.report.findings if each.severity == "error"]
        if first := min(errors, key=lambda each: each.file != file, default=None):
            return f"{finding_location(first)}: {first.message}"
        return "the error is hidden: `seraph-kit validate --no-config --no-ignore-comments` shows it"


def load_runner(location: PackageLocation, options: Options) -> Runner:
    dialect = dialects.load(location.dialect)
    with dialect.open_files(location) as files:
        loaded = load_package(location, files, options._replace(profile="runtime"))
    return Runner(location, loaded, {} if loaded.package is None else dialect.workflows(loaded.package))


def packages_at(path: str, options: Options) -> list[PackageLocation]:
    """Those in a format that has workflows."""
    return [each for each in search(path, options).packages if dialects.load(each.dialect).has_workflows]


def open_runner(path: str, options: Options) -> Runner:
    """Raises `UsageError` unless the path holds exactly one such package."""
    found = packages_at(path, options)
    if len(found) > 1:
        raise UsageError(
            f"{quote(path, 200)} holds several packages: name {series((each.root for each in found), most=3)}"
        )
    if not found:
        raise UsageError(f"{quote(path, 200)} holds no package with workflows: name the folder that has the manifest")
    return load_runner(found[0], options)
