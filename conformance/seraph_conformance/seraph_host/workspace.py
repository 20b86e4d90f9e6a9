"""The host's own folder, for checks that change files behind its back. No layout is assumed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from seraph_conformance.core import HarnessError
from seraph_conformance.seraph_host.packages import MANIFEST, Package

_LARGEST_SEARCHED = 64 * 2**20


class Workspace:
    def __init__(self, root: Path, shared: Path) -> None:
        self.root = root
        self._shared = shared

    def installed_copy(self, package: Package) -> Path:
        """The folder into which the host has copied a package."""
        mark = package.manifest["display_name"].encode()
        copies = [path.parent for path in self._files() if path.name == MANIFEST and _holds(path, mark)]
        if not copies:
            raise HarnessError(f"No copy of {package.id} is in {self.root}. Is --seraph-workspace this host's?")
        return min(copies, key=lambda copy: (copy.parent != self.root / "extensions", len(copy.parts)))

    def files_holding(self, content: bytes) -> list[Path]:
        return [path for path in self._files() if _holds(path, content)]

    @contextmanager
    def changed(self, files: Mapping[Path, bytes]) -> Iterator[None]:
        """Give files other content for the length of a `with` block. One that the host has removed stays removed."""
        before = {path: path.read_bytes() if path.exists() else None for path in files}
        try:
            for path, content in files.items():
                path.write_bytes(content)
            yield
        finally:
            for path, original in before.items():
                if original is None:
                    path.unlink(missing_ok=True)
                elif path.parent.exists():
                    path.write_bytes(original)

    def _files(self) -> Iterator[Path]:
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if Path(folder, name) != self._shared]
            yield from (Path(folder, name) for name in names)


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= _LARGEST_SEARCHED:
            return content in path.read_bytes()
    return False
