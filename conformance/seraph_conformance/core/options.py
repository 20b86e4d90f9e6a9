"""The options that every suite shares. A bad one is refused before any test runs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

REPORT_SUFFIXES = (".json", ".html", ".md", ".svg")
_FILE_OPTIONS = ("--conformance-report", "--conformance-baseline", "--conformance-write-baseline")


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("conformance", "conformance reports and baselines (seraph-kit)")
    group.addoption(
        "--conformance-report",
        action="append",
        metavar="FILE",
        help="Write a report: .json, .html, .md, or .svg for a badge. May be repeated.",
    )
    group.addoption(
        "--conformance-baseline",
        metavar="FILE",
        help="Known failures, with reasons. They do not fail the run; one that starts to pass does.",
    )
    group.addoption(
        "--conformance-write-baseline",
        metavar="FILE",
        help="Record this run's failures as a baseline, keeping the reasons already in the file.",
    )
    group.addoption(
        "--conformance-groups",
        action="append",
        metavar="A,B",
        help="Claim only these groups of requirements. The others are not run, and are shown as not claimed.",
    )
    group.addoption("--conformance-strict", action="store_true", help="A failed SHOULD fails the run too.")


def path_option(config: pytest.Config, option: str) -> Path:
    """The absolute path of what an option names to be read. A shell leaves `~` and wildcards alone after `=`."""
    from seraph_validator.core.wildcards import matching_path

    path = config.invocation_params.dir / os.path.expanduser(config.getoption(option))
    try:
        return Path(matching_path(os.path.abspath(path)))
    except ValueError as error:
        raise pytest.UsageError(f"{option}: {error}") from None


def needing_a_target(config: pytest.Config) -> list[str]:
    """The options given that would silently do nothing without a target."""
    return [name for name in (*_FILE_OPTIONS, "--conformance-groups") if config.getoption(name) is not None]


@dataclass(frozen=True)
class RunOptions:
    strict: bool
    reports: tuple[Path, ...]
    baseline: Path | None
    new_baseline: Path | None

    @classmethod
    def of(cls, config: pytest.Config) -> RunOptions:
        def path(text: str) -> Path:
            # A shell leaves `~` alone after `=`, and a test may change the working directory.
            return config.invocation_params.dir / os.path.expanduser(text)

        reports, baseline, new_baseline = map(config.getoption, _FILE_OPTIONS)
        options = cls(
            strict=config.getoption("--conformance-strict"),
            reports=tuple(map(path, reports or ())),
            baseline=None if baseline is None else path_option(config, "--conformance-baseline"),
            new_baseline=None if new_baseline is None else path(new_baseline),
        )
        options._check()
        return options

    def _check(self) -> None:
        baselines = {os.path.realpath(path) for path in (self.baseline, self.new_baseline) if path}
        for report in self.reports:
            if report.suffix.lower() not in REPORT_SUFFIXES:
                raise pytest.UsageError(
                    f"--conformance-report={report}: the name must end in .json, .html or .md, or .svg for a badge"
                )
            if os.path.realpath(report) in baselines:
                raise pytest.UsageError(f"--conformance-report={report} would overwrite the baseline")
            _check_writable("--conformance-report", report)
        if self.new_baseline:
            _check_writable("--conformance-write-baseline", self.new_baseline)


def _check_writable(option: str, path: Path) -> None:
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if os.path.isdir(path):
        problem = "it is a folder"
    elif not os.path.isdir(folder):
        problem = f"{folder} is not a folder"
    elif not os.access(folder, os.W_OK | os.X_OK):
        problem = f"{folder} is not writable"
    else:
        return
    raise pytest.UsageError(f"{option}={path} cannot be written: {problem}")
