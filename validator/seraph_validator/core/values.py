"""Lenient views of parsed YAML, so that rules can read a file whose structure is already reported as wrong."""

import re
from collections.abc import Iterator
from typing import Any

Fields = dict[Any, Any]
Route = tuple[Any, ...]


def as_text(value: object) -> str:
    """Trimmed text; empty for anything else."""
    return value.strip() if isinstance(value, str) else ""


def as_mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_names(value: object) -> tuple[str, ...]:
    """The trimmed text entries of a list, without blanks and repeats."""
    return tuple(dict.fromkeys(filter(None, map(as_text, value)))) if isinstance(value, list) else ()


def names_at(fields: Fields, *route: str) -> list[tuple[Route, str]]:
    """The route and trimmed text of each entry of a nested list, blanks aside."""
    value: object = fields
    for key in route:
        value = as_mapping(value).get(key)
    if not value:
        return []
    return [((*route, index), name) for index, name in enumerate(map(as_text, as_list(value))) if name]


def mappings_at(fields: Fields, key: str) -> Iterator[tuple[Route, Fields]]:
    """The route and value of each mapping in a list."""
    return (((key, index), entry) for index, entry in enumerate(as_list(fields.get(key))) if isinstance(entry, dict))


def leaves(value: object, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """Every scalar at any depth, in order. A collection that aliases share is visited once."""
    seen: set[int] = set()
    pending = [(route, value)]
    while pending:
        route, value = pending.pop()
        if not isinstance(value, (dict, list)):
            yield route, value
        elif id(value) not in seen:
            seen.add(id(value))
            children = list(value.items() if isinstance(value, dict) else enumerate(value))
            pending += [((*route, key), child) for key, child in reversed(children)]


def slug(text: str, separator: str = "-") -> str:
    """Lower-case ASCII letters and digits, with one separator for each run of anything else."""
    return separator.join(re.findall("[A-Za-z0-9]+", text)).lower()


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file of this name for a device, as it does `nul` and `aux.md`."""
    return bool(re.match(r"(?i)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.|\Z)", name))
