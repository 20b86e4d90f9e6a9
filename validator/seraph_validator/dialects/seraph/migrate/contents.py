"""The files of a package that a migration has gathered so far."""

from collections.abc import Sequence
from typing import NamedTuple

from seraph_validator.dialects.migration import Names, Remark, short_slug
from seraph_validator.dialects.seraph.releases import Release


class Item(NamedTuple):
    source: str
    """Where it stands in the source."""
    type: str
    content: bytes
    notes: tuple[str, ...] = ()
    """How it differs from its source."""
    remarks: Sequence[Remark] = ()


class Contents:
    def __init__(self, release: Release) -> None:
        self.items: dict[str, Item] = {}
        """By their path in the package."""
        self.left: list[tuple[str, str]] = []
        """What cannot be moved, and why."""
        self.vault_keys = Names("_")
        self.server_names = Names("-", release.default_mcp_servers)
        self._release = release
        self._stems = Names("-")

    def add_at(self, path: str, item: Item) -> None:
        self._stems.unused(path.rpartition(".")[0])
        self.items[path] = item

    def add_named(self, name: str, item: Item) -> None:
        row = self._release.types[item.type]
        self.items[self._stems.unused(f"{row.root}/{short_slug(name, 'unnamed')}") + row.suffix] = item
