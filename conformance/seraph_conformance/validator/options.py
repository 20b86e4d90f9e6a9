"""The `--validator-*` options. A bad one is refused before any test runs."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from seraph_conformance.validator.vector_files import DEFAULT_SERAPH_RELEASE, DIALECTS, seraph_releases

COMMAND = "--validator-command"
_DETAILS = ("dialect", "seraph-release", "strict-command", "refusal-status", "timeout", "jobs")
_TIMEOUT, _MOST_DEFAULT_JOBS = 60, 4


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("validator", "validator conformance (seraph-kit)").addoption
    add(
        COMMAND,
        metavar="COMMAND",
        help="Test this validator on the vectors. {path} stands for the package's folder, which otherwise goes last; "
        "{dialect} and {release} are filled in too.",
    )
    add(
        "--validator-dialect",
        action="append",
        choices=DIALECTS,
        help="A format that it must read. May be repeated. Default: each whose smallest package it accepts.",
    )
    add("--validator-seraph-release", metavar="V", help=f"Use this release's vectors ({DEFAULT_SERAPH_RELEASE}).")
    add("--validator-strict-command", metavar="COMMAND", help="Its most thorough mode, for the optional vectors.")
    add(
        "--validator-refusal-status",
        action="append",
        type=int,
        metavar="N",
        help="An exit status with which it refuses a package (1). May be repeated. Any other but 0 is a crash.",
    )
    add("--validator-timeout", type=float, metavar="SECONDS", help=f"The time limit for one package ({_TIMEOUT}).")
    add(
        "--validator-jobs",
        type=int,
        metavar="N",
        help=f"How many to run at once (one for each processor, and at most {_MOST_DEFAULT_JOBS}).",
    )


@dataclass(frozen=True)
class ValidatorOptions:
    command: tuple[str, ...]
    strict_command: tuple[str, ...]
    named_dialects: tuple[str, ...]
    seraph_release: str
    refusal_statuses: tuple[int, ...]
    timeout: float
    jobs: int
    folder: Path
    """Where pytest was started, and so where the command runs."""


_OPTIONS = pytest.StashKey[ValidatorOptions]()


def is_requested(config: pytest.Config) -> bool:
    if config.getoption(COMMAND) is not None:
        return True
    for name in _DETAILS:
        if config.getoption(f"--validator-{name}") is not None:
            raise pytest.UsageError(f"--validator-{name} needs a validator to test: {COMMAND}=COMMAND")
    return False


def options_of(config: pytest.Config) -> ValidatorOptions:
    if _OPTIONS not in config.stash:
        config.stash[_OPTIONS] = _read(config)
    return config.stash[_OPTIONS]


def _read(config: pytest.Config) -> ValidatorOptions:
    dialects, release, strict_command, statuses, timeout, jobs = (
        config.getoption(f"--validator-{name}") for name in _DETAILS
    )
    if release is not None and release not in seraph_releases():
        known = ", ".join(seraph_releases())
        raise pytest.UsageError(f"--validator-seraph-release: there are no vectors for {release!r}, only for {known}")
    if statuses and min(statuses) < 1:
        raise pytest.UsageError("--validator-refusal-status must be 1 or more: 0 means that a package is accepted")
    if timeout is not None and not (timeout > 0 and math.isfinite(timeout)):
        raise pytest.UsageError("--validator-timeout must be a number of seconds above 0")
    if jobs is not None and jobs < 1:
        raise pytest.UsageError("--validator-jobs must be 1 or more")
    command = _command(config, COMMAND)
    return ValidatorOptions(
        command=command,
        strict_command=command if strict_command is None else _command(config, "--validator-strict-command"),
        named_dialects=tuple(dialects or ()),
        seraph_release=release or DEFAULT_SERAPH_RELEASE,
        refusal_statuses=tuple(statuses or (1,)),
        timeout=timeout or _TIMEOUT,
        jobs=jobs or min(os.cpu_count() or 1, _MOST_DEFAULT_JOBS),
        folder=config.invocation_params.dir,
    )


def _command(config: pytest.Config, option: str) -> tuple[str, ...]:
    from seraph_conformance.core.command_lines import find_program, split_command

    try:
        words = split_command(config.getoption(option))
    except ValueError as error:
        raise pytest.UsageError(f"{option} cannot be split into words: {error}") from None
    if not words:
        raise pytest.UsageError(f"{option} is empty")
    program = find_program(os.path.expanduser(words[0]))
    if program is None:
        raise pytest.UsageError(
            f"{option}: {words[0]!r} was not found, or is not executable. The command is not run through a shell"
        )
    return (program, *words[1:])
