"""The package formats. A dialect's code is imported only when it is needed."""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from seraph_validator.dialects.base import Dialect


class Registration(NamedTuple):
    """What is known of a dialect without importing it."""

    title: str
    module: str
    """The module whose `DIALECT` implements `base.Dialect`."""
    manifests: tuple[str, ...]
    archive_suffixes: tuple[str, ...] = ()
    named_suffixes: tuple[str, ...] = ()
    """Files that count only when named as the target."""
    profiles: tuple[str, ...] = ()
    """Its own, beside `runtime` and `reference`."""
    no_package_code: str | None = None
    """What its own validator calls a path that holds no package."""

    def claims(self, name: str, *, named: bool) -> bool:
        suffixes = self.archive_suffixes + self.named_suffixes if named else self.archive_suffixes
        return name in self.manifests or name.lower().endswith(suffixes)


DIALECTS = {
    "seraph": Registration("Seraph", f"{__name__}.seraph.dialect", ("manifest.yaml", "manifest.yml")),
    "amadeus": Registration(
        "Amadeus",
        f"{__name__}.amadeus.dialect",
        ("amadeus-extension.json",),
        archive_suffixes=(".whl", ".zip"),
        named_suffixes=(".json",),
        profiles=("amadeus-host", "amadeus-catalog"),
        no_package_code="P1.missing_manifest",
    ),
}
DEFAULT_DIALECT = "seraph"
"""What `new` and `migrate` write unless told otherwise."""


@cache
def load(name: str) -> Dialect[Any]:
    dialect: Dialect[Any] = import_module(DIALECTS[name].module).DIALECT
    return dialect


def profiles() -> tuple[str, ...]:
    return ("runtime", "reference", *(profile for each in DIALECTS.values() for profile in each.profiles))


def manifest_names() -> list[str]:
    return [name for each in DIALECTS.values() for name in each.manifests]
