"""The files that give editors the schemas. Every path in them is relative."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

import seraph_schema
from seraph_validator.amadeus.protocol import MANIFEST, SCHEMAS
from seraph_validator.authoring.declaring import Edit
from seraph_validator.authoring.editing import splice
from seraph_validator.engine.json_reader import read_json
from seraph_validator.engine.text import Text, decode
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES, TYPES

if TYPE_CHECKING:
    from seraph_validator.engine.document import Document, Node

FOLDER = ".seraph-kit/schemas"
SETTINGS = ".vscode/settings.json"
_AMADEUS = "amadeus/manifest"
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
_TRAILING_COMMA = r",(?=\s*[\]}])"
_MODELINE = "# yaml-language-server: $schema="


def schema_file(name: str) -> str:
    return f"{FOLDER}/{name}.schema.json"


def schema_files() -> dict[str, bytes]:
    """Copies of the schemas, and one that picks an Amadeus manifest's by its `schema` field."""
    names = [*_globs("yaml"), *_globs("json"), *SCHEMAS.values()]
    files = {schema_file(name): seraph_schema.path(name).read_bytes() for name in names if name != _AMADEUS}
    (_, older), (version, newer) = SCHEMAS.items()
    chooser = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Amadeus manifest",
        "if": {"properties": {"schema": {"const": version}}, "required": ["schema"]},
        "then": {"$ref": schema_file(newer).rpartition("/")[2]},
        "else": {"$ref": schema_file(older).rpartition("/")[2]},
    }
    return files | {schema_file(_AMADEUS): json.dumps(chooser, indent=2).encode() + b"\n"}


def with_associations(settings: bytes) -> bytes:
    """VS Code's settings, with each schema that they lack tied to its files. Comments and other settings stay.

    Raises a `Fault` for a text that is not JSON with comments, and `ValueError` for settings of the wrong shape.
    """
    if not _without_comments(decode(SETTINGS, settings).content).strip():
        settings += b"\n" * bool(settings.strip()) + b"{}\n"
    by_yaml = {f"./{schema_file(name)}": globs for name, globs in _globs("yaml").items()}
    by_json = [{"fileMatch": globs, "url": f"./{schema_file(name)}"} for name, globs in _globs("json").items()]
    return _with_setting(_with_setting(settings, "json.schemas", by_json), "yaml.schemas", by_yaml)


def with_modeline(content: bytes, schema: str) -> bytes:
    """A YAML file that names its schema in a comment, which any editor with the YAML language server reads."""
    if _MODELINE.encode() in content:
        return content
    return splice(content, [Edit(0, 0, f"{_MODELINE}{schema}\n")])


def _globs(syntax: str) -> dict[str, list[str]]:
    """The files that each schema describes. Editors match whole paths, so `mcp/**` would catch a clone in `~/mcp`."""
    is_yaml = syntax == "yaml"
    globs = {"seraph/manifest": list(MANIFEST_NAMES)} if is_yaml else {_AMADEUS: [MANIFEST]}
    for row in TYPES.values():
        if row.schema and row.format == syntax:
            suffixes = ("yaml", "yml") if is_yaml else ("json",)
            globs.setdefault(f"seraph/{row.schema}", []).extend(f"{row.root}/*.{suffix}" for suffix in suffixes)
    return {name: [f"**/{glob}" for glob in patterns] for name, patterns in globs.items()}


def _with_setting(settings: bytes, key: str, wanted: dict[str, Any] | list[dict[str, Any]]) -> bytes:
    document = read_json(Text(SETTINGS, _without_comments(decode(SETTINGS, settings).content)))
    if not isinstance(document.value, dict):
        raise ValueError("it does not hold an object")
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
