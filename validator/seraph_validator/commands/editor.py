"""The files that give editors the schemas. Every path in them is relative."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import seraph_schema
from seraph_validator import dialects
from seraph_validator.commands.fix.edits import splice
from seraph_validator.commands.fix.yaml_edits import Edit
from seraph_validator.core.files import Folder, join
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.dialects.base import EditorSchema
from seraph_validator.options import Options
from seraph_validator.pipeline import load_package
from seraph_validator.search import search

FOLDER = ".seraph-kit/schemas"
SETTINGS = ".vscode/settings.json"
WORKFLOWS = ".github/workflows"
ABOUT_WORKFLOWS = 'The hosts read YAML 1.1, in which `on` means true. If VS Code marks it in a workflow, write `"on":`.'
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
_TRAILING_COMMA = r",(?=\s*[\]}])"
_YAML_VERSION = "yaml.yamlVersion"
_CASES = "kit/workflow-cases"
_MODELINE = "# yaml-language-server: $schema="


def schema_file(name: str) -> str:
    return f"{FOLDER}/{name}.schema.json"


def schema_files() -> dict[str, bytes]:
    """Copies of every dialect's schemas, and of those for the kit's own files."""
    return {schema_file(each.name): each.content or seraph_schema.path(each.name).read_bytes() for each in _schemas()}


def why_not_in(root: str) -> str | None:
    """Why a folder cannot take the files: it is a package that they would spoil."""
    for location in search(root, Options()).packages:
        if not location.is_archive and os.path.samefile(location.root, root):
            package = load_package(location, Folder(location.root), Options()).package
            if package and (reason := dialects.load(location.dialect).why_no_editor_files(package)):
                return reason
    return None


def yaml_files(root: str) -> Iterator[tuple[str, str]]:
    """The YAML files of the packages below a folder, each with its schema's name."""
    for location in search(root, Options()).packages:
        if not location.is_archive:
            package = load_package(location, Folder(location.root), Options()).package
            named = dialects.load(location.dialect).yaml_schemas(package, location.manifest) if package else {}
            yield from ((join(location.root, file), schema) for file, schema in named.items())


def with_associations(settings: bytes) -> bytes:
    """VS Code's settings, with each schema that they lack tied to its files. Comments and other settings stay.

    Raises a `ReadError` for a text that is not JSON with comments, and `ValueError` for settings of the wrong shape.
    """
    if not _without_comments(decode(SETTINGS, settings).content).strip():
        settings += b"\n{}\n" if settings.strip() else b"{}\n"
    by_yaml = {f"./{schema_file(name)}": globs for name, globs in _globs("yaml").items()}
    by_json = [{"fileMatch": globs, "url": f"./{schema_file(name)}"} for name, globs in _globs("json").items()]
    settings = _with_setting(_with_setting(settings, "json.schemas", by_json), "yaml.schemas", by_yaml)
    document = _read_settings(settings)
    if _YAML_VERSION in document.value:
        return settings
    # The hosts read YAML 1.1, in which `no` is false and `9:30` is a number.
    return _prepend(settings, document, document.root, [f'"{_YAML_VERSION}": "1.1"'])


def with_modeline(content: bytes, schema: str) -> bytes:
    """A YAML file that names its schema in a comment, which any editor with the YAML language server reads."""
    if _MODELINE.encode() in content:
        return content
    return splice(content, [Edit(0, 0, f"{_MODELINE}{schema}\n")])


def _schemas() -> list[EditorSchema]:
    return [
        *(schema for name in dialects.DIALECTS for schema in dialects.load(name).editor_schemas()),
        EditorSchema("kit/settings"),
        EditorSchema("kit/baseline", json_files=["seraph-kit-baseline.json"]),
        EditorSchema(_CASES, yaml_files=["tests/*.yaml", "tests/*.yml"], content=_cases_if_recognised()),
    ]


def _cases_if_recognised() -> bytes:
    """Other programs keep YAML in `tests/` too, so the schema applies only to a file that has both of its keys."""
    cases = seraph_schema.load(_CASES)
    del cases["$id"]
    shared = {key: cases.pop(key) for key in ("$schema", "title", "$defs")}
    guarded = shared | {"if": {"type": "object", "required": cases["required"]}, "then": cases}
    return f"{json.dumps(guarded, indent=2)}\n".encode()


def _globs(syntax: str) -> dict[str, list[str]]:
    """The files that each schema describes."""
    globs: dict[str, list[str]] = {}
    for schema in _schemas():
        for pattern in schema.yaml_files if syntax == "yaml" else schema.json_files:
            globs.setdefault(schema.name, []).append(f"**/{pattern}")
    return globs


def _read_settings(settings: bytes) -> Document:
    document = read_json(Text(SETTINGS, _without_comments(decode(SETTINGS, settings).content)))
    if not isinstance(document.value, dict):
        raise ValueError("it does not hold an object")
    return document


def _with_setting(settings: bytes, key: str, wanted: dict[str, Any] | list[dict[str, Any]]) -> bytes:
    document = _read_settings(settings)
    node = document.node(key)
    if node is None:
        return _with_setting(_prepend(settings, document, document.root, [f'"{key}": {type(wanted)()}']), key, wanted)
    present = document.value[key]
    if isinstance(wanted, dict) and isinstance(present, dict):
        lines = [f"{json.dumps(url)}: {json.dumps(globs)}" for url, globs in wanted.items() if url not in present]
    elif isinstance(wanted, list) and isinstance(present, list):
        urls = [entry.get("url") for entry in present if isinstance(entry, dict)]
        lines = [json.dumps(entry) for entry in wanted if entry["url"] not in urls]
    else:
        raise ValueError(f"its `{key}` is not {'an object' if isinstance(wanted, dict) else 'a list'}")
    return _prepend(settings, document, node, lines) if lines else settings


def _prepend(settings: bytes, document: Document, collection: Node, lines: list[str]) -> bytes:
    """At the front, where no comma or comment of the user's is in the way."""
    content, start = document.text.content, collection.start + 1
    line = content[document.text.line_around(collection.start)[0] : start]
    margin = line[: len(line) - len(line.lstrip())]
    step = re.search(r'^([ \t]+)"', content, re.MULTILINE)
    text = ",".join(f"\n{margin}{step[1] if step else '  '}{each}" for each in lines)
    if collection.entries or collection.items:
        text += ","
    elif "\n" not in content[start : collection.end]:
        text += f"\n{margin}"
    return splice(settings, [Edit(start, start, text)])


def _without_comments(text: str) -> str:
    """Plain JSON with every offset unchanged."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = re.sub(f"{_STRING}|{extra}", lambda match: match[1] or re.sub("[^\n]", " ", match[0]), text)
    return text
