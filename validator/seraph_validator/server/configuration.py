"""The settings and the baseline of a folder, as `validate` resolves them when it is run there."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from seraph_validator import settings
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.files.paths import upwards
from seraph_validator.options import Options, UsageError
from seraph_validator.server.disk import Stamp, stamp

SETTINGS_NAMES = (settings.OWN_FILE, PYPROJECT)


class Configuration(NamedTuple):
    targets: list[str]
    options: Options
    file: str | None
    """The absolute path of the settings."""
    stamps: dict[str, Stamp]
    """Of the settings and the baseline, when they were read."""

    def is_current(self) -> bool:
        """Raises `UsageError` if the nearest settings cannot be parsed."""
        return settings.find() == self.file and all(stamp(path) == old for path, old in self.stamps.items())


def read_configuration(paths: Sequence[str]) -> Configuration:
    """For the working directory. Raises `UsageError`."""
    file = settings.find()
    stamps = {file: stamp(file)} if file else {}
    targets, options = settings.resolve(paths, file)
    if options.baseline:
        stamps[os.path.realpath(options.baseline.file)] = stamp(options.baseline.file)
    return Configuration(targets, options, file, stamps)


def file_at_fault() -> str:
    """Where to show that the settings of the working directory cannot be used."""
    try:
        return settings.find() or os.getcwd()
    except UsageError:
        # Only a pyproject.toml is parsed in the search.
        candidates = (os.path.join(folder, PYPROJECT) for folder in upwards(os.getcwd()))
        return next(filter(os.path.isfile, candidates), os.getcwd())
