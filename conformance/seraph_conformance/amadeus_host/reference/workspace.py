"""Where things lie in a workspace, and each package's log."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_conformance.amadeus_host.reference.record import Install
from seraph_conformance.amadeus_protocol.launch import Folders, PrivateEnvironment

MAX_LOG_BYTES = 1024 * 1024


@dataclass(frozen=True)
class WorkspaceLayout:
    workspace: Path

    @property
    def packages(self) -> Path:
        """A folder for each installed version. One that the record does not name is left over, and gets deleted."""
        return self.workspace / "packages"

    def data(self, package_id: str) -> Path:
        return self.workspace / "data" / package_id

    def log(self, package_id: str) -> Path:
        return self.workspace / "logs" / f"{package_id}.log"

    def environment(self, install: Install) -> PrivateEnvironment:
        return PrivateEnvironment(self.packages / install.folder)

    def folders(self, install: Install) -> Folders:
        package = self.packages / install.folder
        if not package.is_dir():
            raise Refused(f"The files of {install.id} {install.version} are missing. Install it again.")
        if install.root is not None:
            package = self.environment(install).site_packages / install.root
        return Folders(package, self.data(install.id))


class PackageLog:
    """All text from a Runner passes through `redact` before anyone sees it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._older = file.with_name(f"{file.name}.1")
        self._secrets: list[str] = []
        self._lock = threading.Lock()

    def conceal(self, secrets: Iterable[str]) -> None:
        """Earlier secrets stay concealed: a Runner may still hold one that the user has replaced."""
        spellings = set(self._secrets)
        for secret in secrets:
            spellings |= {secret, json.dumps(secret)[1:-1], *secret.splitlines()}
        self._secrets = sorted(filter(str.strip, spellings), key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def write(self, text: str) -> None:
        with self._lock:
            self._file.parent.mkdir(exist_ok=True)
            if self._file.exists() and self._file.stat().st_size > MAX_LOG_BYTES:
                self._file.replace(self._older)
            with self._file.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(self.redact(text).removesuffix("\n") + "\n")

    def read(self) -> str:
        with self._lock:
            return "".join(file.read_text("utf-8") for file in (self._older, self._file) if file.exists())

    def delete(self) -> None:
        with self._lock:
            for file in (self._older, self._file):
                file.unlink(missing_ok=True)
