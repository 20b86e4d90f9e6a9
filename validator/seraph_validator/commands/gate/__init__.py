"""The gate on a change: every package is validated, and compared with what it was at a base commit.

Nothing in the change can make an enforcing gate see less, and whatever the gate did not look at, it says.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seraph_validator import settings
from seraph_validator.commands.diff.policy import Policy
from seraph_validator.commands.gate.coverage import Coverage, JudgedPackage, judge_all
from seraph_validator.commands.gate.package_changes import (
    Governing,
    PackageChange,
    is_in_any,
    is_reached_as_before,
    package_changes,
)
from seraph_validator.commands.gate.repository import Checkout, Repository
from seraph_validator.commands.gate.settings_changes import Settings, SettingsChange, settings_changes
from seraph_validator.commands.test import CaseReport, run_package_cases
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.files.writing import scratch_folder
from seraph_validator.core.wording import quote
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import Map
from seraph_validator.results import Report, Skipped


class Base(NamedTuple):
    label: str
    """What reports call it."""
    tip: str | None
    """The commit whose settings govern; None where there is no history, so that everything is new."""
    fork: str | None
    """The commit with which packages are compared, so that a branch is not blamed for what its base did since."""

    @classmethod
    def of(cls, repository: Repository, ref: str, label: str | None = None) -> "Base":
        tip = repository.commit(ref)
        return cls(label or ref, tip, tip and (repository.fork_point(tip) or tip))


class GateRequest(NamedTuple):
    paths: Sequence[str]
    flags: Mapping[str, Any]
    """Fields of `Options` that beat the settings."""
    enforce: bool
    """Whether escalations fail, and the base's settings govern."""
    config: str | None = None
    """The settings file, if it is not to be searched for."""
    no_config: bool = False


class GateResult(NamedTuple):
    base: Base
    enforced: bool
    report: Report
    cases: CaseReport
    packages: list[PackageChange]
    settings: list[SettingsChange]
    unjudged: list[Skipped]
    """What had to be judged, and could not be."""
    not_compared: list[Skipped]
    """What is out of the gate's sight for a reason that the change did not bring about."""

    @property
    def escalations(self) -> int:
        """One for each package that asks for more or was not judged, and one for looser settings."""
        packages = sum(bool(package.escalations) for package in self.packages)
        return packages + len(self.unjudged) + any(change.loosens for change in self.settings)

    @property
    def ok(self) -> bool:
        return self.report.ok and not self.cases.failed and not (self.enforced and self.escalations)


def run_gate(repository: Repository, base: Base, request: GateRequest, map_packages: Map = map) -> GateResult:
    """Raises `UsageError` if the settings that govern, or the change's own, are not sound."""
    head = repository.work_tree()
    own_file = _settings_file(head, head, request)
    own = Settings.read(head.root, own_file)
    with scratch_folder() as folder:
        scratch = Path(folder).resolve()
        fork = repository.export(base.fork, scratch / "fork")
        if request.enforce:
            tip = fork if base.tip == base.fork else repository.export(base.tip, scratch / "tip")
            governing, targets, options = _base_settings(head, tip, request, base)
        else:
            governing, (targets, options) = own, settings.resolve(request.paths, own_file, **request.flags)
        if outside := next((target for target in targets if head.name_of(target) is None), None):
            raise UsageError(f"{quote(outside, 200)} is outside the repository, so it has no base to compare with")
        new = judge_all(head, targets, options, map_packages)
        old = _base_packages(head, fork, targets, options, map_packages)
        changes = _settings_changes(head, fork, request, own)
    changed = repository.changed_since(base.fork)
    cases = run_package_cases((package.result.location for package in new.packages), options)
    compared, unjudged, not_compared = _sort_out(new, head, changed)
    policy = Policy.of(governing.table)
    packages = package_changes(old, compared, changed, Governing(head.root, policy, options.filters))
    return GateResult(base, request.enforce, new.report, cases, packages, changes, unjudged, not_compared)


def _same_place(path: str, head: Checkout, other: Checkout) -> str:
    """Where a path of the work tree lies in another checkout. One outside the repository stays as it is."""
    full = Path(os.path.abspath(path))
    name = full.relative_to(head.root) if full.is_relative_to(head.root) else head.name_of(path)
    return path if name is None else str(other.root / name)


def _settings_file(head: Checkout, checkout: Checkout, request: GateRequest) -> str | None:
    if request.no_config:
        return None
    if request.config is None:
        return settings.find(_same_place(".", head, checkout))
    file = _same_place(request.config, head, checkout)
    return file if checkout is head or os.path.lexists(file) else None


def _base_settings(
    head: Checkout, tip: Checkout, request: GateRequest, base: Base
) -> tuple[Settings, list[str], Options]:
    """The base's settings and baseline, applied to the work tree."""
    try:
        file = _settings_file(head, tip, request)
        governing = Settings.read(tip.root, file)
        place = file and _same_place(file, tip, head)
        found = settings.resolve(
            request.paths, place, read_from=lambda path: _same_place(path, head, tip), **request.flags
        )
    except UsageError as error:
        reasons = str(error).replace(f"{relative_path(tip.root)}/", "")
        remedy = "a change that corrects them must be accepted, or checked without `fail-on-escalation`"
        message = f"the settings at {quote(base.label)} govern, and cannot be used:\n{reasons}\n{remedy}"
        raise UsageError(message) from None
    return governing, *found


def _base_packages(
    head: Checkout, fork: Checkout, targets: Sequence[str], options: Options, map_packages: Map
) -> list[JudgedPackage]:
    """Those that the gate would have judged there. What was excluded was granted nothing."""
    plain = Options(dialect=options.dialect, seraph_version=options.seraph_version)
    found = judge_all(fork, [_same_place(target, head, fork) for target in targets], plain, map_packages).packages
    return [
        package
        for package in found
        if package.name and not (options.filters and options.filters.excludes(str(head.root / package.name)))
    ]


def _settings_changes(head: Checkout, fork: Checkout, request: GateRequest, own: Settings) -> list[SettingsChange]:
    try:
        old = Settings.read(fork.root, _settings_file(head, fork, request))
    except UsageError:
        # Unsound settings allowed nothing.
        old = Settings.read(fork.root, None)
    is_foreign = request.config is not None and head.name_of(request.config) is None
    return [] if is_foreign else settings_changes(old, own)


def _sort_out(
    coverage: Coverage, head: Checkout, changed: Sequence[str]
) -> tuple[list[JudgedPackage], list[Skipped], list[Skipped]]:
    """The packages to compare with the base, what was not judged, and what is not compared."""
    unjudged = [
        Skipped(name, "it was not checked as a package: remove it, or exclude it") for name in coverage.unjudged
    ]
    not_compared, compared = list(coverage.excluded), []
    for name in coverage.submodules:
        if name in changed:
            unjudged.append(Skipped(name, "this submodule changes, and its files are not in this repository"))
        else:
            not_compared.append(Skipped(name, "it is a submodule, at the same commit as before"))
    for package in coverage.packages:
        if package.name is None and is_reached_as_before(package, head, changed):
            not_compared.append(Skipped(package.report.path, "it lies outside the repository"))
        elif not is_in_any(package, coverage.submodules):
            compared.append(package)
    return compared, unjudged, not_compared
