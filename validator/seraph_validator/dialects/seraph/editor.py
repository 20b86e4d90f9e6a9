"""The schemas that `seraph-kit editor` copies for Seraph's files."""

import json
from collections.abc import Iterator

import seraph_schema
from seraph_validator.dialects.base import EditorSchema
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE, MANIFEST_NAMES


def editor_schemas() -> Iterator[EditorSchema]:
    """Editors match whole paths, so `mcp/**` would catch a clone in `~/mcp`."""
    yield EditorSchema(DEFAULT_RELEASE.manifest_schema, yaml_files=MANIFEST_NAMES, content=_either_manifest())
    yield EditorSchema("seraph/adapter", json_files=["adapters/adapter.json"])
    for row in DEFAULT_RELEASE.types.values():
        if row.schema and row.format == "yaml":
            yield EditorSchema(f"seraph/{row.schema}", yaml_files=[f"{row.root}/*.yaml", f"{row.root}/*.yml"])
        elif row.schema and row.format == "json":
            yield EditorSchema(f"seraph/{row.schema}", json_files=[f"{row.root}/*.json"])


def _either_manifest() -> bytes:
    """Both formats have one file name, so the editor's schema chooses between them by `schema_version`."""
    first, second = map(seraph_schema.load, (DEFAULT_RELEASE.manifest_schema, "seraph/manifest-v2"))
    for schema in (first, second):
        del schema["$id"], schema["$schema"]
    either = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": first["title"],
        "$defs": first.pop("$defs") | second.pop("$defs"),
        "if": {"type": "object", "required": ["schema_version"]},
        "then": second,
        "else": first,
    }
    return f"{json.dumps(either, indent=2)}\n".encode()
