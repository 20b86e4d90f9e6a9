"""A new package: its files from the dialect's scaffold, put on disk whole or not at all, and never over anything."""

import errno
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from seraph_validator import dialects
from seraph_validator.core.files.paths import folders_up_to_repository_root, relative_path
from seraph_validator.core.files.writing import signal_deferred
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.scaffolding import Identity, NewPackage
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import validate_targets
from seraph_validator.results import Finding


def scaffold(dialect: str, identity: Identity, types: Iterable[str] = (), **options: object) -> NewPackage:
    """One working contribution of each type. Raises `UsageError` for what the dialect or its host would refuse."""
    require_own_options(dialect, options)
    chosen = list(dict.fromkeys(types))
    for type_key in chosen:
        _require_known(type_key, dialect)
    return dialects.load(dialect).scaffold(identity, chosen or [dialects.load(dialect).default_starter], options)


def _require_known(type_key: str, dialect: str) -> None:
    known = dialects.load(dialect).starter_types
    if type_key in known:
        return
    nearest = Vocabulary(known).nearest(type_key)
    hints = [f"did you mean {quote(nearest)}?"] if nearest else []
    for name, other in DIALECTS.items():
        if type_key in dialects.load(name).starter_types:
            hints.append(f"for {other.title}, add `--dialect {name}`")
    hint = " Or, ".join(hints) or f"use {series(known, most=len(known))}"
    raise UsageError(f"{quote(type_key)} is not a contribution type of {DIALECTS[dialect].title}: {hint}")


def require_own_options(dialect: str, options: Iterable[str]) -> None:
    for option in options:
        if option not in dialects.load(dialect).scaffold_options:
            owner = next(name for name in DIALECTS if option in dialects.load(name).scaffold_options)
            title = DIALECTS[owner].title
            raise UsageError(f"only {title} packages have --{option}: add `--dialect {owner}`, or leave it out")


def create_package(folder: str, files: Mapping[str, str | bytes], executables: Iterable[str] = ()) -> None:
    """Write `files` in order. The folder may exist, and may hold other things. Raises `UsageError`."""
    if not folder:
        raise UsageError("the folder's name is empty: write `.` for the current folder")
    require_room(Path(folder), (*dialects.manifest_names(), *files), "choose another folder")
    create_files(folder, files, executables)


def errors_caused_above(folder: str) -> list[Finding]:
    """Those that the files in this folder give to a package that holds it."""
    own = os.path.realpath(folder)
    above = list(folders_up_to_repository_root(own))[1:]
    files = (os.path.join(each, name) for each in above for name in dialects.manifest_names())
    manifests = [relative_path(file) for file in files if os.path.isfile(file)]
    packages = validate_targets(manifests, Options()).packages if manifests else ()
    # One without an id is most likely another program's manifest.
    findings = (each for package in packages if package.id for each in package.findings)
    return [each for each in findings if each.severity == "error" and Path(each.file).resolve().is_relative_to(own)]


def create_files(folder: str, files: Mapping[str, str | bytes], executables: Iterable[str] = ()) -> None:
    """All of them or none, and over nothing. Raises `UsageError`."""
    with signal_deferred(), ExitStack() as undo:
        try:
            for name, content in files.items():
                create_file(Path(folder, name), content.encode() if isinstance(content, str) else content, undo)
            for file in (Path(folder, name) for name in executables):
                mode = file.stat().st_mode
                file.chmod(mode | (mode & 0o444) >> 2)
        except OSError as error:
            where = quote(Path(error.filename or folder).as_posix(), 200)
            raise UsageError(f"{where} cannot be created: {error.strerror}; nothing was written") from None
        undo.pop_all()


def require_room(root: Path, files: Collection[str], remedy: str) -> None:
    for name in files:
        if os.path.lexists(root / name):
            path = quote((root / name).as_posix(), 200)
            raise UsageError(f"{path} already exists, and nothing is overwritten: {remedy}")
    for inner in {parent for name in files for parent in Path(name).parents if parent.name}:
        if os.path.islink(root / inner):
            path = quote((root / inner).as_posix(), 200)
            raise UsageError(f"{path} is a link, so files would land elsewhere: put a folder in its place")


def create_file(file: Path, content: bytes, undo: ExitStack) -> None:
    for folder in reversed(file.parents):
        if os.path.isfile(folder):
            raise NotADirectoryError(errno.ENOTDIR, "a file is in the place of this folder", str(folder))
        if not os.path.isdir(folder):
            folder.mkdir()
            undo.callback(_try, folder.rmdir)
    with file.open("xb") as stream:
        undo.callback(_try, file.unlink)
        stream.write(content)


def _try(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()
