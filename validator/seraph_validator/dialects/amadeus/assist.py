"""What an editor is told about the files of an Amadeus package."""

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.values import as_mapping, as_text
from seraph_validator.dialects.amadeus.model.protocol import SCHEMAS, SKILL_FILE
from seraph_validator.dialects.assisting import Guide
from seraph_validator.dialects.base import Cursor


class _ManifestGuide(Guide):
    syntax = "json"

    def schema(self, document: Document) -> str:
        return SCHEMAS.get(as_text(as_mapping(document.value).get("schema")), list(SCHEMAS.values())[-1])


class _SkillGuide(Guide):
    syntax = "front matter"

    def schema(self, document: Document) -> str:
        return "amadeus/skill"


def guide(cursor: Cursor) -> Guide | None:
    if cursor.file == cursor.location.manifest:
        return _ManifestGuide()
    return _SkillGuide() if cursor.file.rpartition("/")[2] == SKILL_FILE else None
