"""What `validate` would say in one folder, kept current: a change rechecks only the packages that it touches."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from seraph_validator import dialects
from seraph_validator.core.files import join
from seraph_validator.core.files.discovery import PYPROJECT, is_tool_folder
from seraph_validator.core.files.paths import is_within, upwards
from seraph_validator.core.wording import printable_lines
from seraph_validator.dialects.base import PackageLocation, Summary
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import PackageResult, Tree, check_package, find_trees, judge_trees, locations_in
from seraph_validator.results import Finding, PackageReport
from seraph_validator.server.configuration import SETTINGS_NAMES, Configuration, file_at_fault, read_configuration
from seraph_validator.server.disk import Footprint, footprint, working_in
from seraph_validator.server.problems import Problem, problems_in
from seraph_validator.server.remembering import RememberingJudge

_GITIGNORE = ".gitignore"
_STEER_THE_SEARCH = (*SETTINGS_NAMES, _GITIGNORE, ".git", "setup.py", "__init__.py", "pyvenv.cfg")


class Project:
    """Tell it what changed, then `refresh`. It takes and gives real paths; only locations start from `folder`."""

    def __init__(self, folder: str, unsaved: Mapping[str, bytes], paths: Sequence[str] = ()) -> None:
        """`unsaved` is shared with the caller, who reports each change to it. `paths` are those of `validate`."""
        self.folder = folder
        self.problems: dict[str, list[Problem]] = {}
        self.options = Options(unsaved=unsaved)
        self._paths = paths
        self._configuration: Configuration | None = None
        self._settings_error: Problem | None = None
        self._trees: list[Tree] = []
        self._locations: list[PackageLocation] = []
        self._landmarks: Counter[str] = Counter()
        """At or below each path, how many things the search found, passed over or could not read."""
        self._footprints: dict[PackageLocation, Footprint] = {}
        self._reaching: dict[str, list[PackageLocation]] = {}
        """By each place of their footprints."""
        self._below: dict[str, list[PackageLocation]] = {}
        """By each folder above such a place."""
        self._results: dict[PackageLocation, PackageResult] = {}
        self._last_judge: RememberingJudge | None = None
        self._placed: dict[int, tuple[PackageReport, list[Problem]]] = {}
        self._must_search = self._must_judge = True
        self._to_compare: set[PackageLocation] = set()

    def edited(self, path: str, *, is_new_or_gone: bool = False) -> None:
        """A file has other content, in the editor or on disk."""
        name = os.path.basename(path)
        touched = self._packages_reaching(path)
        if is_new_or_gone or name == _GITIGNORE:
            touched += self._below.get(os.path.dirname(path) if name == _GITIGNORE else path, ())
        for location in touched:
            self._results.pop(location, None)
            self._must_judge = True
        # A baseline's entry is unused once its file is gone, whether or not a package held it.
        self._must_judge |= is_new_or_gone and self.options.baseline is not None
        self._must_search |= self._may_move_packages(path) if is_new_or_gone else self._steers_search(path)

    def changed_on_disk(self, path: str, *, is_new_or_gone: bool = False) -> None:
        self.edited(path, is_new_or_gone=is_new_or_gone)
        self._to_compare.update(self._packages_reaching(path))
        is_configuration = self._configuration is not None and path in self._configuration.stamps
        is_named = os.path.basename(path) in SETTINGS_NAMES or _is_archive(path)
        self._must_search |= is_configuration or is_named or self._settings_error is not None

    def look_at_disk(self, path: str | None = None) -> None:
        """Find changes that nobody reported: in the packages around one file, or anywhere."""
        self._to_compare.update(self._locations if path is None else self._packages_reaching(path))
        self._must_search |= path is None

    def refresh(self) -> bool:
        """Whether `problems` may have changed."""
        if not (self._must_search or self._must_judge or self._to_compare):
            return False
        try:
            with working_in(self.folder):
                if self._must_search:
                    self._search()
                if self._must_search or self._to_compare:
                    self._compare_with_disk()
                if self._must_judge or self._must_search:
                    self._judge()
        except OSError:
            # The folder may go at any moment of a check.
            if os.path.isdir(self.folder) and os.access(self.folder, os.X_OK):
                raise
            self.problems, self._results, self._must_search = {}, {}, True
        else:
            self._must_search = self._must_judge = False
        return True

    def package_of(self, path: str) -> PackageLocation | None:
        """The innermost package that holds a file, unless it is only there as an installed one."""
        for location in self._packages_reaching(path):
            result = self._results.get(location)
            is_own = any(location in tree.found.packages for tree in self._trees)
            if result and is_own and not result.summary.is_foreign and not location.is_archive:
                return location
        return None

    def name_in(self, location: PackageLocation, path: str) -> str:
        """What a package calls one of its files."""
        places = self._footprints[location].places
        place = next(each for each in upwards(path) if each in places)
        return join(places[place], path.removeprefix(place).lstrip(os.sep).replace(os.sep, "/"))

    def share_of(self, location: PackageLocation) -> float:
        """The largest part of any limit that a package uses, which tells what checking it costs."""
        return self._results[location].share

    def lies_in_its_folder(self) -> bool:
        """Whether watching that folder is enough to hear of every change."""
        if self._configuration is None or self._settings_error:
            return False
        targets, options, _, stamps = self._configuration
        named = (os.path.normpath(os.path.join(self.folder, each)) for each in (*targets, *options.installed))
        return all(is_within(path, self.folder) for path in (*named, *stamps, *self._reaching))

    def neighbours(self, location: PackageLocation) -> list[tuple[PackageLocation, Summary]]:
        others = locations_in(tree for tree in self._trees if location in tree.found.packages)
        return [(each, self._results[each].summary) for each in others if each != location]

    def _packages_reaching(self, path: str) -> list[PackageLocation]:
        return [location for place in upwards(path) for location in self._reaching.get(place, ())]

    def _steers_search(self, path: str) -> bool:
        """Whether the file's content has a say in what is a package. A manifest's has, for those below it."""
        folder, name = os.path.split(path)
        if name in dialects.manifest_names():
            return self._landmarks[folder] > self._landmarks[path]
        return name in (PYPROJECT, _GITIGNORE)

    def _may_move_packages(self, path: str) -> bool:
        """Whether a search could find something else, now that this path has come or gone."""
        name = os.path.basename(path)
        is_marker = name.lower().removesuffix(".txt") in dialects.manifest_names() or _is_archive(name)
        if is_marker or path in self._landmarks:
            return True
        # An install or a build may make thousands of these.
        if any(map(is_tool_folder, os.path.dirname(path).removeprefix(self.folder).split(os.sep))):
            return False
        return name in _STEER_THE_SEARCH or os.path.isdir(path) or os.path.islink(path)

    def _search(self) -> None:
        self._settings_error = None
        try:
            configuration = self._configuration
            if configuration is None or not configuration.is_current():
                configuration = read_configuration(self._paths)
            self._search_with(configuration)
        except UsageError as error:
            file, message = file_at_fault(), printable_lines(str(error))
            hint = "until this is corrected, packages are checked without the settings"
            self._settings_error = Problem(os.path.realpath(file), Finding("", "error", message, hint, file))
            self._search_with(Configuration(list(self._paths) or ["."], Options(), None, {}))

    def _search_with(self, configuration: Configuration) -> None:
        options = configuration.options._replace(unsaved=self.options.unsaved)
        self._trees = find_trees(configuration.targets, options)
        if configuration != self._configuration:
            self._results, self._last_judge = {}, None
        self._configuration, self.options = configuration, options
        self._locations = locations_in(self._trees)
        paths = [os.path.join(each.root, each.manifest) for each in self._locations]
        for found, _ in self._trees:
            paths += [*(each.path for each in found.skipped), *(each.file for each in found.errors)]
        # A link that is gone can be known only by its own path.
        resolved = {resolve(path) for path in paths for resolve in (os.path.abspath, os.path.realpath)}
        self._landmarks = Counter(each for path in resolved for each in upwards(path))

    def _compare_with_disk(self) -> None:
        before, self._footprints, self._reaching, self._below = self._footprints, {}, {}, {}
        for location in self._locations:
            old = before.get(location)
            is_due = location in self._to_compare
            now = self._footprints[location] = old if old and not is_due else footprint(location.root)
            if now != old:
                self._results.pop(location, None)
                self._must_judge = True
            for place in now.places:
                self._reaching.setdefault(place, []).append(location)
                for folder in upwards(os.path.dirname(place)):
                    self._below.setdefault(folder, []).append(location)
        self._to_compare.clear()

    def _judge(self) -> None:
        known, options = self._results, self.options
        self._results = {each: known.get(each) or check_package(each, options) for each in self._locations}
        self._last_judge = RememberingJudge(self._last_judge)
        checked = judge_trees(self._trees, self._results, options, self._last_judge)
        self._place(zip(checked.report.packages, checked.results, strict=True))

    def _place(self, reports: Iterable[tuple[PackageReport, PackageResult | None]]) -> None:
        settings_file = self._configuration.file if self._configuration else None
        self._placed = {
            id(report): self._placed.get(id(report))
            or (report, list(problems_in(report, result, self.options, settings_file)))
            for report, result in reports
            if report.findings
        }
        self.problems = {self._settings_error.path: [self._settings_error]} if self._settings_error else {}
        for _, problems in self._placed.values():
            for problem in problems:
                self.problems.setdefault(problem.path, []).append(problem)


def _is_archive(name: str) -> bool:
    return any(name.lower().endswith(each.archive_suffixes) for each in dialects.DIALECTS.values())
