"""The JSON Schemas of seraph-kit, as data.

A schema's name is its path without the suffix: `seraph/manifest` is `seraph/manifest.schema.json`.
Each file is self-contained, so it also works alone in an editor or in another language.
"""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from referencing import Registry

__all__ = ["load", "names", "path", "registry"]

_FOLDER = os.path.dirname(__file__)
_SUFFIX = ".schema.json"


def names() -> list[str]:
    """The name of every schema, sorted."""
    from pathlib import Path

    return sorted(
        f"{file.parent.name}/{file.name.removesuffix(_SUFFIX)}" for file in Path(_FOLDER).glob(f"*/*{_SUFFIX}")
    )


def path(name: str) -> Path:
    """The file that holds a schema. Raises `KeyError` for an unknown name."""
    from pathlib import Path

    return Path(_file(name))


def load(name: str) -> dict[str, Any]:
    """A fresh copy of a schema. Raises `KeyError` for an unknown name."""
    with open(_file(name), "rb") as stream:
        schema: dict[str, Any] = json.load(stream)
    return schema


def registry() -> Registry[Any]:
    """Every schema under its `$id`, for resolving references offline."""
    from referencing import Registry, Resource

    schemas = map(load, names())
    return Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in schemas)


def _file(name: str) -> str:
    file = os.path.join(_FOLDER, name + _SUFFIX)
    if name.count("/") != 1 or "." in name or not os.path.isfile(file):
        raise KeyError(name)
    return file
