"""The strings of an MCP server: their `${...}` variables, and the files and programs that they name."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from seraph_validator.core.parsing.spot import Spot, value_at
from seraph_validator.core.values import as_mapping, as_text, mappings_at, names_at
from seraph_validator.dialects.amadeus.assist.python import runnable_modules
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON, Variable
from seraph_validator.dialects.assisting import Fragment, Target, Term, paths_in
from seraph_validator.dialects.base import Cursor

_NAME = re.compile(r"[\w.]*")
_PLACES = {
    "package": "The folder of the installed package. It does not end in a slash.",
    "data": "The package's own folder for data.",
    "python": "The Python of the package's environment. It needs `runtime.kind` to be `python`.",
}


def fragment_at(cursor: Cursor, spot: Spot) -> Fragment | None:
    content = spot.document.text.content
    opening = content.rfind("${", spot.start, spot.offset)
    name = _NAME.match(content, opening + 2, spot.end) if opening >= 0 and _field(spot) else None
    if name and spot.offset <= name.end():
        return Fragment(*name.span(), _variables(spot), "" if content.startswith("}", name.end(), spot.end) else "}")
    if name and content.startswith(PACKAGE_PREFIX, opening, spot.offset):
        paths = paths_in(cursor.files, posixpath.dirname(cursor.file))
        return Fragment(opening + len(PACKAGE_PREFIX), spot.end, paths)
    return None


def whole_values(cursor: Cursor, spot: Spot) -> Iterable[Term] | None:
    manifest, field = as_mapping(spot.document.value), _field(spot)
    if field == "args" and isinstance(index := spot.route[-1], int) and index:
        command, before = (value_at(manifest, (*spot.route[:3], *at)) for at in (("command",), ("args", index - 1)))
        if (command, before) == (PYTHON, "-m"):
            return runnable_modules(cursor)
    if field is None:
        return None
    # A command is never a bare folder.
    names = (term for term in _variables(spot) if field != "command" or term.value != "package")
    terms = [term._replace(value=f"${{{term.value}}}") for term in names]
    for route, program in names_at(manifest, "permissions", "os", "process") if field == "command" else ():
        target = Target(cursor.file, "json", route)
        terms.append(Term(program, "value", "disclosed program", target=target, is_offered=program != "*"))
    return terms


def programs(spot: Spot) -> Iterator[Term]:
    """Those that servers start by a bare name, which the manifest must disclose."""
    for route, server in mappings_at(as_mapping(value_at(spot.document.value, ("contributes",))), "mcp_server"):
        if re.fullmatch(r"\w[\w.-]*", command := as_text(server.get("command"))):
            target = Target(spot.document.text.name, "json", ("contributes", *route, "command"))
            yield Term(command, "value", "started by an MCP server", target=target)


def _field(spot: Spot) -> str | None:
    """The key of the server under which the cursor stands, if a Host expands that string."""
    if spot.role == "value" and spot.route[:2] == ("contributes", "mcp_server"):
        match spot.route[3:]:
            case ("command" | "url" | "bearer_token" as field,) | ("args" | "env" as field, _):
                return field
    return None


def _variables(spot: Spot) -> Iterator[Term]:
    manifest, field = as_mapping(spot.document.value), _field(spot)
    for key, setting in as_mapping(manifest.get("config")).items():
        kind, is_secret = as_text(as_mapping(setting).get("type")), bool(as_mapping(setting).get("secret"))
        # Process lists and logs would show a secret anywhere else.
        fits = field in ("env", "bearer_token") if is_secret else field in ("env", "args", "url")
        about = ("config", key, "description" if as_mapping(setting).get("description") else "title")
        target = Target(spot.document.text.name, "json", ("config", key), about)
        detail = "secret setting" if is_secret else f"{kind} setting".strip()
        if Variable(f"config.{key}", 0, 0).config_key:
            yield Term(f"config.{key}", "variable", detail, target=target, is_offered=fits)
    for name, meaning in _PLACES.items():
        fits = field in ("args", "env") or (field == "command" and name != "data")
        exists = name != "python" or value_at(manifest, ("runtime", "kind")) == "python"
        yield Term(name, "variable", "", meaning, is_offered=fits and exists)
