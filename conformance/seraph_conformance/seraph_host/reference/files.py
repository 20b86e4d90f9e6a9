"""A package as bytes in memory.

A folder is read once. The same bytes are then validated, digested, approved and installed, so nothing that happens to
the folder in between can get past the operator.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

Files = Mapping[str, bytes]

MAX_ENTRIES = 5_000
MAX_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 32


def read_files(root: Path) -> tuple[Files, list[str]]:
    """Return every file under `root` by relative path, and a sentence for each entry that cannot be installed."""
    files: dict[str, bytes] = {}
    problems: list[str] = []
    room = MAX_BYTES
    try:
        for count, (name, path, problem) in enumerate(_walk(root, "", (root.resolve(),)), start=1):
            if problem:
                problems.append(f"{name!r} {problem}")
            elif path.is_file():
                with path.open("rb") as file:
                    files[name] = file.read(min(room, path.stat().st_size) + 1)
                room -= len(files[name])
            if count > MAX_ENTRIES or room < 0:
                problems.append(f"a package may hold at most {MAX_ENTRIES} entries and {MAX_BYTES >> 20} MiB")
                break
    except OSError as error:
        problems.append(f"cannot read {error.filename!r}: {error.strerror}")
    return files, problems


def _walk(folder: Path, prefix: str, parents: tuple[Path, ...]) -> Iterator[tuple[str, Path, str | None]]:
    # Files first: whatever stops the reading, the manifest at the top has been seen.
    for path in sorted(folder.iterdir(), key=lambda entry: (os.path.isdir(entry), entry.name)):
        name = prefix + path.name
        target = Path(os.path.realpath(path)) if path.is_symlink() else parents[-1] / path.name
        problem = _problem(target, parents)
        yield name, target, problem
        if problem is None and target.is_dir():
            yield from _walk(target, name + "/", (*parents, target))


def _problem(target: Path, parents: tuple[Path, ...]) -> str | None:
    if not target.is_relative_to(parents[0]):
        return "is a link that leaves the package"
    if target.is_file():
        return None
    if not target.is_dir():
        return "is a link to nothing, or neither a file nor a folder"
    if target in parents:
        return "is a link to a folder that contains it"
    return f"is more than {MAX_DEPTH} folders deep" if len(parents) > MAX_DEPTH else None


def digest_of(files: Files) -> str:
    """Hash every name and content. Each is preceded by its length, so no two trees give the same stream."""
    digest = hashlib.sha256()
    for name in sorted(files):
        for field in (os.fsencode(name), files[name]):
            digest.update(len(field).to_bytes(8, "big"))
            digest.update(field)
    return digest.hexdigest()


def write_files(root: Path, files: Files) -> None:
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
