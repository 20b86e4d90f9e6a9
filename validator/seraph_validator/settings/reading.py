"""From a TOML file to settings that are known to be sound. Anything else is a `UsageError` that names the remedy."""

import json
import os
from collections.abc import Iterator
from typing import Any, NoReturn

from seraph_validator import catalogue
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Folder
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.toml_reader import read_toml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError

VERSION = 1

_TABLE = "seraph-kit"
_IGNORE_HINT = "write each entry under `[[ignore]]`, with `rules = [...]`, `paths = [...]` or both"


def read(file: str, source: str | None = None) -> dict[str, Any]:
    """`source` is where the content is read, if not from `file` itself."""
    table = table_in(file, source)
    if table is None:
        refuse(file, f"there is no [tool.{_TABLE}] table; add one, or name another file")
    version = table.get("version") if isinstance(table, dict) else None
    if isinstance(version, int) and version > VERSION:
        refuse(file, f"these settings have format version {version}, and this seraph-kit reads {VERSION}; upgrade it")
    if errors := list(_structure_errors(table)) or list(_rule_errors(table)):
        refuse(file, *errors)
    return dict(table)


def refuse(file: str, *errors: str) -> NoReturn:
    raise UsageError("\n".join(f"{relative_path(file)}: {error}" for error in errors))


def path_in(folder: str, written: str) -> str:
    """A path from the settings. One that is written with Windows's backslashes means the same on every system."""
    return os.path.join(folder, written.replace("\\", "/"))


def table_in(file: str, source: str | None = None) -> Any:
    """The settings as written, or None for a pyproject.toml that has none."""
    name, source = os.path.basename(file), os.path.abspath(source or file)
    text = None
    try:
        text = decode(name, Folder(os.path.dirname(source)).read(os.path.basename(source)))
        data = read_toml(text, common.INVALID_VALUE)
    except ReadError as error:
        _, place, message, hint, *_ = error.diagnostic
        if text and place.start is not None:
            message += " (at line {}, column {})".format(*text.position(place.start))
        refuse(file, f"{message}; {hint}" if os.path.exists(source) else "no such file")
    tools = data.get("tool")
    if not isinstance(tools, dict):
        return None if name == PYPROJECT else data
    if _TABLE not in tools and (typo := next(filter(Vocabulary([_TABLE]).typo_of, tools), None)):
        refuse(file, f"unknown table {quote(f'tool.{typo}')}; did you mean `tool.{_TABLE}`?")
    if name != PYPROJECT and len(data) > 1 and _TABLE in tools and "project" not in data:
        refuse(file, f"some settings are under [tool.{_TABLE}] and some are not; drop that prefix")
    return tools.get(_TABLE)


def _structure_errors(table: Any) -> Iterator[str]:
    try:
        # The engine words its messages from a parsed text, and JSON is the nearest to TOML that it reads.
        document = read_json(Text("", json.dumps(table, default=str)))
    except ReadError as error:
        yield error.diagnostic.message
        return
    document.mapping_name = "a table"
    for diagnostic, keyword, route, *_ in schema_errors(document, "kit/settings"):
        is_ignore_entry = keyword == "type" and route[:1] == ("ignore",) and len(route) <= 2
        yield f"{diagnostic.message}; {_IGNORE_HINT if is_ignore_entry else diagnostic.hint}"


def _rule_errors(table: dict[str, Any]) -> Iterator[str]:
    named = [("severity", rule) for rule in table.get("severity", ())]
    named += [("ignore", rule) for entry in table.get("ignore", ()) for rule in entry.get("rules", ())]
    known = catalogue.all_rules() if named else {}
    for key, rule in dict.fromkeys(named):
        if rule in common.UNCHECKED:
            yield f"{quote(rule)} in `{key}` cannot be changed, as it means that nothing was checked; use `exclude`"
        elif rule not in known:
            hint = Vocabulary(known).hint(rule, "`seraph-kit explain` lists the rules")
            yield f"unknown rule {quote(rule)} in `{key}`; {hint}"
