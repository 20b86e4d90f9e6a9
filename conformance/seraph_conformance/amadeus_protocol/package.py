"""The package under test, which is a folder, a source project or a wheel, and its manifest."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import SDK_MODULE
from seraph_conformance.core import TargetUnavailable
from seraph_validator.dialects.amadeus.hosting import PackageError, open_package, packed_files, ranges

Contribution = dict[str, Any]


@dataclass(frozen=True)
class RunnerManifest:
    """A manifest that fits its schema."""

    value: dict[str, Any]

    @property
    def entry(self) -> str:
        return str(self.value["runtime"].get("entry", ""))

    def admits_python(self, version: str) -> bool:
        return bool(ranges.admits(self.value["runtime"]["requires_python"], version))

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        return dict(self.value.get("config", {}))

    @property
    def secret_keys(self) -> list[str]:
        return [key for key, field in self.fields.items() if field.get("secret")]

    def is_live(self, key: str) -> bool:
        """Whether a change to this setting reaches a running Runner."""
        return bool(self.fields.get(key, {}).get("apply", "live") == "live")

    @property
    def capabilities(self) -> list[str]:
        return [request["capability"] for request in self.value.get("permissions", {}).get("host", [])]

    @property
    def contributions(self) -> list[Contribution]:
        """Those that need a Runner, each with its `kind`."""
        kinds = dict.fromkeys(constants.KIND_OF_CONTRACT.values())
        return [{**each, "kind": kind} for kind in kinds for each in self.value["contributes"].get(kind, [])]

    def serving(self, contract: str) -> list[Contribution]:
        return [each for each in self.contributions if each["contract"] == contract]

    @property
    def topics(self) -> list[str]:
        observers = self.serving(constants.OBSERVER_CONTRACT)
        return list(dict.fromkeys(topic for observer in observers for topic in observer["topics"]))

    def topics_under(self, grants: Collection[str]) -> list[str]:
        return [topic for topic in self.topics if constants.GRANT_OF_TOPIC[topic] in grants]

    @property
    def has_memory(self) -> bool:
        return any(source["category"] == "memory" for source in self.serving(constants.CONTEXT_CONTRACT))


def is_remote(contribution: Contribution) -> bool:
    return contribution.get("deployment") == "remote"


@dataclass(frozen=True)
class TargetPackage:
    manifest: RunnerManifest
    root: Path
    """The folder or archive."""
    directory: str
    """Where the manifest lies within it."""
    requires_sdk: bool
    """Whether it names the Amadeus SDK as a dependency."""
    has_sdk: bool
    """Whether it brings a module of the SDK's name, beside its own."""
    packed: Mapping[str, str] | None = None
    """What a project's build will put beside the manifest, and from where below `root`. None where not predicted."""

    @classmethod
    def open(cls, path: Path) -> TargetPackage:
        """Raises `TargetUnavailable`."""
        if not path.exists():
            raise TargetUnavailable(f"{path} does not exist.")
        try:
            with open_package(str(path)) as (package, _):
                root = Path(package.files.root).resolve()
                beside = (root / package.directory).parent / SDK_MODULE
                has_sdk = package.files.listing("").get(SDK_MODULE) == "folder" or (root.is_dir() and beside.is_dir())
                manifest = RunnerManifest(package.manifest)
                return cls(manifest, root, package.directory, package.needs_sdk, has_sdk, packed_files(package))
        except PackageError as error:
            raise TargetUnavailable(f"{error}.") from None

    @property
    def folder(self) -> Path | None:
        """The user's own folder with the manifest in it, unless the package is an archive."""
        return self.root / self.directory if self.root.is_dir() else None
