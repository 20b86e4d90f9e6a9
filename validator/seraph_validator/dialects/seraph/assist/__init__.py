"""What an editor is told about the files of a Seraph package."""

from seraph_validator.core.parsing.document import Document
from seraph_validator.dialects.assisting import Guide
from seraph_validator.dialects.base import Cursor
from seraph_validator.dialects.seraph.reading.manifest import is_format_2
from seraph_validator.dialects.seraph.releases.history import release_for


class _Guide(Guide):
    def __init__(self, schema: str) -> None:
        self._schema = schema

    def schema(self, document: Document) -> str | None:
        return "seraph/manifest-v2" if is_format_2(document.value) else self._schema


def guide(cursor: Cursor) -> Guide | None:
    release = release_for(cursor.options.seraph_version)
    if cursor.file == cursor.location.manifest:
        return _Guide(release.manifest_schema)
    for row in release.types.values():
        if cursor.file.startswith(f"{row.root}/") and row.schema and row.format != "text":
            found = _Guide(f"seraph/{row.schema}")
            found.syntax = row.format
            return found
    return None
