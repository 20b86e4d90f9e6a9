"""What an editor is told about the files of an Amadeus package."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from seraph_validator.core.files import join
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot, value_at
from seraph_validator.core.values import as_list, as_mapping, as_text, mappings_at
from seraph_validator.dialects.amadeus.assist import python, servers
from seraph_validator.dialects.amadeus.model.protocol import SCHEMAS, SKILL_FILE
from seraph_validator.dialects.amadeus.themes import image_formats, palettes
from seraph_validator.dialects.assisting import Fragment, Guide, Target, Term, paths_in
from seraph_validator.dialects.base import Cursor

_LINK_TARGET = re.compile(r"[^\s()#]*")


def guide(cursor: Cursor) -> Guide | None:
    if cursor.file == cursor.location.manifest:
        return _ManifestGuide(cursor)
    return _SkillGuide(cursor) if posixpath.basename(cursor.file) == SKILL_FILE else None


class _ManifestGuide(Guide):
    syntax = "json"

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._folder = posixpath.dirname(cursor.file)

    def schema(self, document: Document) -> str:
        return SCHEMAS.get(as_text(value_at(document.value, ("schema",))), list(SCHEMAS.values())[-1])

    def keys(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route:
            case ("contributes", "theme", int(), "tokens", _):
                return _theme_tokens()
        return None

    def values(self, spot: Spot) -> Iterable[Term] | None:
        manifest = as_mapping(spot.document.value)
        match spot.route:
            case ("schema",):
                return [Term(version, "value") for version in reversed(SCHEMAS)]
            case ("icon",) | ("contributes", "theme", int(), "background", "image"):
                paths = paths_in(self._cursor.files, self._folder)
                return (term for term in paths if image_formats.format_for_name(term.value))
            case ("contributes", "skill", int(), "path"):
                return self._skill_folders(spot)
            case ("contributes", "mcp_server", int(), *_):
                return servers.whole_values(self._cursor, spot)
            case ("runtime", "entry"):
                return python.entries(self._cursor, spot.text)
            case ("permissions", "os", "process", int()):
                return servers.programs(spot)
            case ("config", key, "default") if options := as_list(value_at(manifest, ("config", key, "options"))):
                values = (as_mapping(option).get("value", option) for option in options)
                return [Term(value, "value") for value in values if isinstance(value, str)]
        return None

    def fragment(self, spot: Spot) -> Fragment | None:
        return servers.fragment_at(self._cursor, spot)

    def _skill_folders(self, spot: Spot) -> Iterator[Term]:
        skills = mappings_at(as_mapping(value_at(spot.document.value, ("contributes",))), "skill")
        taken = [skill.get("path") for route, skill in skills if route[-1] != spot.route[2]]
        for term in paths_in(self._cursor.files, self._folder):
            folder, name = posixpath.split(term.value)
            if name == SKILL_FILE:
                target = Target(join(self._folder, term.value), "front matter", ("name",), ("description",))
                yield Term(folder, "folder", "skill", target=target, is_offered=folder not in taken)


class _SkillGuide(Guide):
    syntax = "front matter"

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._folder = posixpath.dirname(cursor.file)

    def schema(self, document: Document) -> str:
        return "amadeus/skill"

    def values(self, spot: Spot) -> Iterable[Term] | None:
        name = os.path.basename(self._folder or self._cursor.files.real_path(""))
        return [Term(name, "value", "the name of its folder")] if spot.route == ("name",) else None

    def fragment(self, spot: Spot) -> Fragment | None:
        """The target of a Markdown link."""
        content = spot.document.text.content
        opening = content.rfind("](", spot.start, spot.offset)
        link = _LINK_TARGET.match(content, opening + 2) if spot.role == "body" and opening >= 0 else None
        if link is None or link.end() < spot.offset:
            return None
        start = link.start() + 2 * link[0].startswith("./")
        terms = (term for term in paths_in(self._cursor.files, self._folder) if term.value != SKILL_FILE)
        return Fragment(start, link.end(), terms, "" if ")" in content[link.end() : spot.end] else ")")


def _theme_tokens() -> Iterator[Term]:
    for token, (light, dark) in palettes.SETTABLE.items():
        about = f"If it is left out, it is `{light}` in `{palettes.LIGHT_BASE}` and `{dark}` in `{palettes.DARK_BASE}`."
        yield Term(token, "key", "colour", about)
    for token in palettes.FONT_TOKENS:
        yield Term(token, "key", "font", "A list of font families, with commas between them.")
