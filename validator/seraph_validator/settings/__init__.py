"""A repository's settings. A run without any pays for a few `stat` calls, and imports nothing more."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.files.paths import folders_up_to_repository_root
from seraph_validator.core.limits import FILE_BYTES
from seraph_validator.options import Options

OWN_FILE = "seraph-kit.toml"


def resolve(
    paths: Sequence[str],
    file: str | None,
    read_from: Callable[[str], str | os.PathLike[str]] = str,
    *,
    baseline: str | None = None,
    **flags: Any,
) -> tuple[list[str], Options]:
    """The targets and options of a run. `flags` are fields of `Options`; any that is not None beats the settings.

    So does `baseline`, which is a path, or `""` for none. `read_from` maps the absolute path of the settings, and of
    the baseline, to where the content is really read. Their paths and patterns still start from the original place.
    """

    def source(path: str) -> str:
        return os.fspath(read_from(os.path.abspath(path)))

    targets, options, named_baseline = list(paths) or ["."], Options(), None
    if file is not None:
        from seraph_validator.settings.applying import apply

        targets, options, named_baseline = apply(file, source(file), paths)
    if baseline := named_baseline if baseline is None else baseline:
        from seraph_validator.settings.baseline import load_baseline

        options = options._replace(baseline=load_baseline(baseline, source(baseline)))
    return targets, options._replace(**{name: value for name, value in flags.items() if value is not None})


def find(start: str | os.PathLike[str] | None = None) -> str | None:
    """The nearest settings at or above `start`, the working directory, within its repository.

    A target's own folder is never searched, so a package from elsewhere cannot switch off the rules that judge it.
    """
    for folder in folders_up_to_repository_root(os.path.abspath(start or ".")):
        own, pyproject = os.path.join(folder, OWN_FILE), os.path.join(folder, PYPROJECT)
        if os.path.lexists(own):
            return own
        if _has_our_table(pyproject):
            return pyproject
    return None


def _has_our_table(pyproject: str) -> bool:
    if not os.path.isfile(pyproject) or not os.access(pyproject, os.R_OK):
        return False
    with open(pyproject, "rb") as stream:
        content = stream.read(FILE_BYTES)
    content = content.replace(b"\0", b"")  # So that a UTF-16 file is refused, not passed over.
    # Parsing TOML costs more than validating a package, so look first for any way of opening the table.
    if b"seraph" not in content or not re.search(rb"(?m)^[^#\n]*?\btool[\"' \t]*(?:\.[\"' \t]*seraph|[]=])", content):
        return False
    from seraph_validator.settings.reading import table_in

    return table_in(pyproject) is not None
