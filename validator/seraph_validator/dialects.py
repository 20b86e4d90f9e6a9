"""The package formats, and the files that mark them. A dialect's code is imported only when one is sighted."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from seraph_validator.engine.dialect import Dialect


class Markers(NamedTuple):
    manifests: tuple[str, ...]
    archive_suffixes: tuple[str, ...] = ()
    named_suffixes: tuple[str, ...] = ()
    """Files that count only when named as the target."""
    no_package_code: str | None = None

    def claims(self, name: str, *, named: bool) -> bool:
        suffixes = self.archive_suffixes + self.named_suffixes * named
        return name in self.manifests or name.lower().endswith(suffixes)


DIALECTS = {
    "seraph": Markers(("manifest.yaml", "manifest.yml")),
    "amadeus": Markers(("amadeus-extension.json",), (".whl", ".zip"), (".json",), "P1.missing_manifest"),
}


def load(name: str) -> Dialect:
    return cast("Dialect", import_module(f"seraph_validator.{name}.dialect"))
