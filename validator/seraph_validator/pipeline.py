"""A validation from end to end: search, check each package, relate them, give the verdicts.

`check_targets` does that for paths, and `load_package` for one package behind any `Files`. The language server takes
the steps of `check_targets` one by one, and keeps what an edit cannot have changed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator import dialects
from seraph_validator.core import limits
from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, join
from seraph_validator.core.wording import printable, quote, series
from seraph_validator.dialects.base import PackageLocation, Summary, TreePackage
from seraph_validator.options import DEFAULT_SERAPH, Options, UsageError
from seraph_validator.results import Finding, IgnoreComment, PackageReport, Report
from seraph_validator.search import SearchResult, search
from seraph_validator.verdicts import Verdict, baseline_verdict, findings_in, package_verdict, path_verdict

if TYPE_CHECKING:
    from seraph_validator.dialects.description import Description


class PackageResult(NamedTuple):
    """One package, judged by itself. It pickles, and holds no file."""

    location: PackageLocation
    summary: Summary
    findings: list[Finding]
    secrets: set[str]
    prompt_tokens: int = 0
    """Counted only when a budget is set."""
    description: Description | str | None = None
    """Only when asked for. A text says which file kept it from being made."""
    ignore_comments: tuple[IgnoreComment, ...] = ()
    share: float = 0
    """As in `LoadedPackage`."""

    @property
    def manifest(self) -> str:
        return self.summary.manifest or self.location.manifest


class Tree(NamedTuple):
    """The packages below one target, and the installed ones that stand beside them."""

    found: SearchResult
    installed: list[PackageLocation]


class CheckedTargets(NamedTuple):
    report: Report
    results: list[PackageResult | None]
    """One for each of the report's packages; None where a target holds none."""


class LoadedPackage(NamedTuple):
    report: PackageReport
    """The verdict on the package with nothing beside it."""
    package: Any
    """The dialect's model, or None if the manifest cannot be used."""
    secrets: set[str]
    ignore_comments: tuple[IgnoreComment, ...] = ()
    share: float = 0
    """The largest part of any limit that the package uses."""


class _Judged(NamedTuple):
    verdict: Verdict
    result: PackageResult | None


Map = Callable[[Callable[[PackageLocation], PackageResult], Sequence[PackageLocation]], Iterable[PackageResult]]
"""Like `map`. The command line passes one that uses every core and shows progress."""


class Judge:
    """The two steps that follow each package's own check. The language server's kind remembers their outcomes."""

    def relate(self, packages: Sequence[TreePackage], options: Options) -> None:
        """For one dialect's packages in one tree."""
        first = packages[0]
        with _reporting_crashes(first.context, first.location.manifest):
            dialects.load(first.location.dialect).relate(packages, options)

    def verdict(self, target: str, package: TreePackage, result: PackageResult, could_clash: bool) -> Verdict:
        with package.context as context:
            context.secrets |= result.secrets
            return package_verdict(target, package, result.findings, result.ignore_comments, could_clash=could_clash)


def validate_targets(targets: Sequence[str], options: Options, map_packages: Map = map) -> Report:
    return check_targets(targets, options, map_packages).report


def check_targets(
    targets: Sequence[str], options: Options, map_packages: Map = map, *, describe: bool = False
) -> CheckedTargets:
    """Each target is judged on its own: names resolve among the packages below it, and the installed ones."""
    trees = find_trees(targets, options)
    locations = locations_in(trees)
    # The baseline may be large, and other processes have no use for it.
    check = partial(check_package, options=options._replace(baseline=None), describe=describe)
    results = dict(zip(locations, map_packages(check, locations), strict=True))
    return judge_trees(trees, results, options, Judge())


def find_trees(targets: Sequence[str], options: Options) -> list[Tree]:
    _require_valid(options)
    searches = [search(target, options) for target in targets]
    installed = _installed(options)
    trees = []
    for found in searches:
        # A package inside the installed tree is not its own rival.
        own = set(map(_real_manifest, found.packages)) if installed else set()
        trees.append(Tree(found, [package for manifest, package in installed.items() if manifest not in own]))
    return trees


def locations_in(trees: Iterable[Tree]) -> list[PackageLocation]:
    return list(dict.fromkeys(each for tree in trees for each in (*tree.installed, *tree.found.packages)))


def judge_trees(
    trees: Sequence[Tree], results: Mapping[PackageLocation, PackageResult], options: Options, judge: Judge
) -> CheckedTargets:
    """Relate packages that have been checked, and give the verdicts."""
    judged: list[_Judged] = []
    for found, installed in trees:
        own, alongside = [results[each] for each in found.packages], [results[each] for each in installed]
        judged += _judge_target(found, own, alongside, options, judge)
    if verdict := baseline_verdict([each.verdict for each in judged], options):
        judged.append(_Judged(verdict, None))
    skipped = tuple(skipped for tree in trees for skipped in tree.found.skipped)
    report = Report(tuple(each.verdict.report for each in judged), skipped)
    return CheckedTargets(report, [each.result for each in judged])


def load_package(location: PackageLocation, files: Files, options: Options) -> LoadedPackage:
    """Load and judge one package. `files` need not be on disk, and stay open."""
    return _load(location, _context(location, options, files), files)


@contextmanager
def open_package(path: str, options: Options) -> Iterator[LoadedPackage]:
    """Load and judge the package at a path, and keep its files open. Raises `UsageError` unless there is just one."""
    found = search(path, options).packages
    # A project's own wheels, in `dist`, do not make it ambiguous.
    found = [location for location in found if not location.is_archive] or found
    if len(found) != 1:
        raise UsageError(f"{printable(path)} holds " + (f"{len(found)} packages, not one" if found else "no package"))
    with _context(found[0], options) as context:
        yield _load(found[0], context)


def check_package(location: PackageLocation, options: Options, *, describe: bool = False) -> PackageResult:
    with _context(location, options) as context:
        result, package = _check(location, context)
        if describe and package is not None:
            # What could not be read may ask for anything.
            if unread := next((each for each in result.findings if each.rule == common.LIMIT_EXCEEDED.id), None):
                return result._replace(description=f"{printable(unread.file)}: {unread.message}")
            try:
                description = dialects.load(location.dialect).describe(package, context.files)
                return result._replace(description=description.without(context.secrets))
            except ReadError as error:
                # Digests cover files that validation has no reason to open.
                return result._replace(description=str(error))
    if describe and options.reference:
        # Upstream's validator may refuse to open what a host installs.
        return result._replace(description=check_package(location, Options(), describe=True).description)
    return result


def open_files(location: PackageLocation, options: Options) -> Files:
    """Raises a `ReadError` for an archive that cannot be opened."""
    # An installed package need not be tracked.
    if options.is_tracked and not location.is_archive and options.is_tracked(join(location.root, location.manifest)):
        from seraph_validator.core.files.git import TrackedFolder

        return TrackedFolder(location.root, options.is_tracked)
    files = dialects.load(location.dialect).open_files(location)
    return files.with_unsaved(options.unsaved) if options.unsaved else files


def _context(location: PackageLocation, options: Options, files: Files | None = None) -> Context:
    if files is not None:
        return Context(location.root, options, lambda: nullcontext(files))
    return Context(location.root, options, partial(open_files, location, options))


def _load(location: PackageLocation, context: Context, files: Files | None = None) -> LoadedPackage:
    result, package = _check(location, context)
    found = SearchResult(location.root, [location], [], [])
    [judged] = _judge_target(found, [result], [], context.options, Judge(), files)
    context.meter.note(len(result.findings) / limits.FINDINGS)
    return LoadedPackage(judged.verdict.report, package, result.secrets, result.ignore_comments, context.meter.share)


def _check(location: PackageLocation, context: Context) -> tuple[PackageResult, Any]:
    dialect, options = dialects.load(location.dialect), context.options
    summary, package, prompt_tokens = Summary(), None, 0
    comments: tuple[IgnoreComment, ...] = ()
    with _reporting_crashes(context, location.manifest):
        summary, package = dialect.check(location, context)
        if package is not None and (options.package_prompt_budget, options.tree_prompt_budget) != (None, None):
            from seraph_validator.budgets import check_package_budget

            parts = dialect.parts(package, context.files)
            prompt_tokens = sum(part.prompt.always for part in parts)
            context.report_all(check_package_budget(parts, options, summary.manifest or location.manifest))
        if any("seraph-kit:" in text.content for text in context.texts.values()):
            from seraph_validator.suppression.comments import find_comments

            comments = tuple(find_comments(context))
    if context.meter.excess:
        summary, package, comments = Summary(manifest=summary.manifest), None, ()
    findings, share = findings_in(context, location), context.meter.share
    return PackageResult(location, summary, findings, context.secrets, prompt_tokens, None, comments, share), package


def _require_valid(options: Options) -> None:
    if options.profile not in dialects.profiles():
        raise UsageError(f"{quote(options.profile)} is not a profile: use {series(dialects.profiles())}")
    if options.dialect not in (None, *dialects.DIALECTS):
        raise UsageError(f"{quote(options.dialect)} is not a dialect: use {series(dialects.DIALECTS)}")
    if options.seraph_version not in (None, DEFAULT_SERAPH):
        from packaging.version import Version

        try:
            Version(str(options.seraph_version))
        except ValueError:
            message = f"{quote(options.seraph_version)} is not a Seraph version such as {DEFAULT_SERAPH}"
            raise UsageError(message) from None


def _installed(options: Options) -> dict[str, PackageLocation]:
    """By the real path of the manifest."""
    packages: dict[str, PackageLocation] = {}
    for path in options.installed:
        if not os.path.exists(path):
            raise UsageError(f"the installed packages at {quote(path, 200)} do not exist")
        for package in search(path, options._replace(filters=None, is_tracked=None)).packages:
            packages.setdefault(_real_manifest(package), package)
    return packages


def _real_manifest(package: PackageLocation) -> str:
    return os.path.realpath(join(package.root, package.manifest) or ".")


def _judge_target(
    found: SearchResult,
    own: list[PackageResult],
    alongside: list[PackageResult],
    options: Options,
    judge: Judge,
    files: Files | None = None,
) -> list[_Judged]:
    is_real = not all(package.summary.is_foreign for package in own)
    tree = [
        TreePackage(each.location, each.summary, _context(each.location, options, files), index >= len(own), is_real)
        for index, each in enumerate([*own, *alongside])
    ]
    if own and options.tree_prompt_budget is not None:
        _check_tree_budget(own, tree, options)
    # A package with an error may withhold the name that another would clash with.
    could_clash = len(tree) > 1 and not any(f.severity == "error" for each in own for f in each.findings)
    judged: list[_Judged] = []
    for dialect in dict.fromkeys(package.location.dialect for package in own):
        related = [package for package in tree if package.location.dialect == dialect]
        judge.relate(related, options)
        for result, package in zip((each for each in own if each.location.dialect == dialect), related, strict=False):
            judged.append(_Judged(judge.verdict(found.target, package, result, could_clash), result))
    for error in found.errors:
        report, used_entries = path_verdict(found.target, error.file, [error], options)
        judged.append(_Judged(Verdict(replace(report, ok=report.ok and bool(judged)), used_entries), None))
    return judged


def _check_tree_budget(own: list[PackageResult], tree: list[TreePackage], options: Options) -> None:
    from seraph_validator.budgets import check_tree_budget

    # A host holds one package of an id, so a project and its wheel count once.
    by_cost = sorted(own, key=lambda package: package.prompt_tokens)
    costs = {(each.location.dialect, each.summary.id or each.location.root): each.prompt_tokens for each in by_cost}
    costliest, package = max(zip(own, tree, strict=False), key=lambda pair: pair[0].prompt_tokens)
    package.context.report_all(check_tree_budget(list(costs.values()), options, costliest.manifest))


@contextmanager
def _reporting_crashes(context: Context, manifest: str) -> Iterator[None]:
    """Whatever happens in one package, the others are still judged."""
    try:
        yield
    except ReadError as error:
        # Kept under every profile: a package that was not judged must not pass.
        context.diagnostics.append(error.diagnostic)
    except Exception as error:
        _report_crash(context, manifest, error)


def _report_crash(context: Context, manifest: str, error: Exception) -> None:
    import traceback

    # The exception's own text may quote the package, secrets included.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} in {os.path.basename(frame.filename)}, line {frame.lineno}"
    message = f"seraph-kit could not finish checking this package ({where})"
    hint = "this is a bug in seraph-kit: please report it"
    context.report(Diagnostic(common.INTERNAL_ERROR, Place(manifest), message, hint))
