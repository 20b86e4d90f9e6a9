"""The JSON Schemas of seraph-kit, as data.

A schema's name is its path without the suffix: `seraph/manifest` is `seraph/manifest.schema.json`.
Each file is self-contained, so it also works alone in an editor or in another language.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from referencing import Registry

__all__ = ["load", "names", "path", "registry"]

_FOLDER = Path(__file__).parent
_SUFFIX = ".schema.json"


def names() -> list[str]:
    """The name of every schema, sorted."""
    return sorted(file.relative_to(_FOLDER).as_posix().removesuffix(_SUFFIX) for file in _FOLDER.glob(f"*/*{_SUFFIX}"))


def path(name: str) -> Path:
    """The file that holds a schema. Raises `KeyError` for an unknown name."""
    file = _FOLDER / f"{name}{_SUFFIX}"
    if name.count("/") != 1 or "." in name or not file.is_file():
        raise KeyError(name)
    return file


def load(name: str) -> dict[str, Any]:
    """A fresh copy of a schema. Raises `KeyError` for an unknown name."""
    schema: dict[str, Any] = json.loads(path(name).read_bytes())
    return schema


def registry() -> Registry[Any]:
    """Every schema under its `$id`, for resolving references offline."""
    from referencing import Registry, Resource

    schemas = map(load, names())
    return Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in schemas)
