"""What the Host remembers between runs: one record of all packages, and each package's secrets apart from it."""

import contextlib
import json
import secrets
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_validator.core.files.writing import write_atomically

FORMAT = 1

# These become file names, so a record that was edited by hand must not be able to point elsewhere.
Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9.-]*$")]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Install(Stored):
    """One version of a package, unpacked in `packages/<folder>`."""

    folder: Name
    root: str | None
    """A wheel's import package. None for a ZIP or folder."""
    manifest: dict[str, Any]
    source: str
    digest: str
    provenance: Literal["builtin", "verified", "community", "local"] = "local"

    @field_validator("manifest")
    @classmethod
    def _is_whole(cls, manifest: dict[str, Any]) -> dict[str, Any]:
        if not {"id", "version", "engines", "runtime", "contributes"} <= manifest.keys():
            raise ValueError("not a manifest")
        return manifest

    @property
    def id(self) -> str:
        return str(self.manifest["id"])

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        return dict(self.manifest.get("config", {}))

    @property
    def requested(self) -> list[str]:
        return [request["capability"] for request in self.manifest.get("permissions", {}).get("host", [])]

    def contributions(self, kind: str) -> list[dict[str, Any]]:
        return list(self.manifest["contributes"].get(kind, []))


class RecordEntry(Stored):
    install: Install
    enabled: bool = False
    decisions: dict[str, bool] = {}
    config: dict[str, Any] = {}


class HostRecord(Stored):
    format: int = FORMAT
    ref_key: str
    packages: dict[Name, RecordEntry]
    theme: str | None = None


class StoredSecrets(Stored):
    format: int = FORMAT
    values: dict[str, str] = {}


S = TypeVar("S", HostRecord, StoredSecrets)


class RecordStore:
    """Raises `Refused`, and changes nothing, if the workspace's record is damaged, missing, too new or in use."""

    def __init__(self, workspace: Path) -> None:
        self.file = workspace / "record.json"
        self.previous_file = workspace / "record.previous.json"
        self._secrets = workspace / "secrets"
        is_new = not workspace.is_dir() or all(path.name.startswith(".") for path in workspace.iterdir())
        if not is_new and not self.file.exists():
            raise Refused(f"{workspace} is not empty, but has no {self.file.name}. Restore it, or use a new folder.")
        workspace.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as held:
            held.enter_context(_exclusive(workspace))
            if not self.file.exists():
                write_atomically(self.file, HostRecord(ref_key=secrets.token_hex(32), packages={}).model_dump_json())
            self.record = _read(self.file, HostRecord, f"Repair it, or put {self.previous_file.name} in its place.")
            for package_id in self.record.packages:
                self.secrets(package_id)
            self.close = held.pop_all().close

    def save(self, **changes: Any) -> None:
        record = self.record.model_copy(update=changes)
        write_atomically(self.previous_file, self.record.model_dump_json(indent=2))
        write_atomically(self.file, record.model_dump_json(indent=2))
        self.record = record

    def put(self, entry: RecordEntry) -> None:
        self.save(packages={**self.record.packages, entry.install.id: entry})

    def remove(self, package_id: str) -> None:
        self.save(packages={key: entry for key, entry in self.record.packages.items() if key != package_id})

    def secrets(self, package_id: str) -> dict[str, str]:
        file = self._secrets / f"{package_id}.json"
        return _read(file, StoredSecrets, "Delete it and enter the secrets again.").values if file.exists() else {}

    def save_secrets(self, package_id: str, values: Mapping[str, str]) -> None:
        self._secrets.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._secrets / f"{package_id}.json", StoredSecrets(values=dict(values)).model_dump_json())

    def keep_secrets_of(self, package_ids: Collection[str]) -> None:
        for file in self._secrets.glob("*"):
            if file.stem not in package_ids:
                file.unlink()


@contextlib.contextmanager
def _exclusive(workspace: Path) -> Iterator[None]:
    """SQLite's lock is the standard library's only one that works on every system and ends with its process."""
    with contextlib.closing(sqlite3.connect(workspace / ".lock", timeout=0, check_same_thread=False)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise Refused(f"{workspace} is in use by another Host.") from None
        yield


def _read(file: Path, model: type[S], advice: str) -> S:
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise Refused(f"{file} has format {stored['format']}, and this Host reads {FORMAT}. Upgrade seraph-kit.")
        return model.model_validate(stored)
    except (OSError, ValueError, KeyError, TypeError):
        # The cause is left out, since it may quote a secret.
        raise Refused(f"{file} is damaged, and was left as it is. {advice}") from None
