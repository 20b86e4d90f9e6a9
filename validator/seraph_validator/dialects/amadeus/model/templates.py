"""The `${...}` variables of an MCP server's strings: finding them, and expanding them as a Host does."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

PLACES = ("package", "data", "python")
PACKAGE_PREFIX = "${package}/"
PYTHON = "${python}"


class Variable(NamedTuple):
    """One `${name}`, and where it lies in its string."""

    name: str
    start: int
    end: int

    @property
    def config_key(self) -> str | None:
        """The KEY of a well-formed `${config.KEY}`."""
        match = re.fullmatch(r"config\.([a-z][a-z0-9_]{0,63})", self.name)
        return match[1] if match else None


def variables(text: str) -> list[Variable]:
    """Each variable runs from `${` to the first `}` after it. There is no escape, and no nesting."""
    found = []
    end = 0
    while (start := text.find("${", end)) >= 0 and (end := text.find("}", start) + 1):
        found.append(Variable(text[start + 2 : end - 1], start, end))
    return found


def is_unterminated(text: str) -> bool:
    """Whether some `${` has no `}` of its own."""
    return text.count("${") > len(variables(text))


def templated_strings(server: Mapping[str, Any]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Every string of an MCP server that a Host expands, with its route inside the server."""
    if "command" in server:
        yield ("command",), server["command"]
    for index, argument in enumerate(server.get("args", ())):
        if argument is not None:
            yield ("args", index), argument
    for name, value in server.get("env", {}).items():
        yield ("env", name), value
    for key in ("url", "bearer_token"):
        if key in server:
            yield (key,), server[key]


def spell(value: object) -> str:
    """A setting as a template shows it: text unchanged, nothing for an unset one, the rest as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def expand(text: str, *, package: str, data: str, python: str, config: Mapping[str, object]) -> str:
    """Replace each variable once; what is put in is not expanded again. Raises `ValueError` for an unknown name."""
    places = {"package": package, "data": data, "python": python}
    pieces = []
    end = 0
    for variable in variables(text):
        if variable.name in places:
            value = places[variable.name]
        elif key := variable.config_key:
            value = spell(config.get(key))
        else:
            raise ValueError(f"unknown template variable {variable.name!r}")
        pieces += [text[end : variable.start], value]
        end = variable.end
    return "".join([*pieces, text[end:]])
