"""Reads the options that the suites which run a package have in common. It loads in every run, so it stays light."""

import math
import os
import shutil
import sys
from pathlib import Path

import pytest

from seraph_conformance.core.options import path_option


def names_a_package(config: pytest.Config, prefix: str) -> bool:
    """Whether the option `prefix` is given. Without it, those that begin with it are a usage error."""
    if config.getoption(prefix) is not None:
        return True
    given = (f"--{name.replace('_', '-')}" for name, value in vars(config.option).items() if value)
    if stray := [name for name in given if name.startswith(f"{prefix}-")]:
        raise pytest.UsageError(f"{stray[0]} needs the package whose manifest applies: {prefix}=PACKAGE")
    return False


def folder_option(config: pytest.Config, option: str) -> Path | None:
    if config.getoption(option) is None:
        return None
    if not os.path.isdir(folder := path_option(config, option)):
        raise pytest.UsageError(f"{option}: {config.getoption(option)} is not a folder")
    return folder


def python_option(config: pytest.Config, option: str) -> Path:
    """Links are not resolved: a virtual environment's `python` is one."""
    if not (python := config.getoption(option)):
        return Path(sys.executable)
    return Path(os.path.abspath(shutil.which(python) or path_option(config, option)))


def positive_option(config: pytest.Config, option: str, default: float) -> float:
    text = config.getoption(option)
    try:
        number = default if text is None else float(text)
    except ValueError:
        number = math.nan
    if not 0 < number <= 10_000:
        raise pytest.UsageError(f"{option} takes a number above 0, up to 10000")
    return number
