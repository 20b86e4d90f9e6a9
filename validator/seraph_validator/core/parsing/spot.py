"""Where an editor's cursor stands in a document, and how a text is written there."""

import json
from typing import Any, Literal, NamedTuple

from seraph_validator.core.diagnostics import Route
from seraph_validator.core.parsing.document import Document, stays_text_unquoted
from seraph_validator.core.wording import in_quotes


class Spot(NamedTuple):
    """The key, value or comment under the cursor. It is empty where nothing has been typed yet."""

    document: Document
    """As much of the whole text as could be understood."""
    role: Literal["key", "value", "comment", "body"]
    """`body` is a line of the Markdown after front matter."""
    route: Route
    """To the value. That of a key ends in the key."""
    start: int
    end: int
    """`start` and `end` leave out the quotes."""
    offset: int
    style: str = ""
    """As in `Node`."""
    is_closed: bool = True
    has_colon: bool = False
    in_flow: bool = False
    """Whether it stands between brackets."""
    may_open_block: bool = False
    """Whether this value may also be the beginning of a mapping or a list. Only a schema can tell."""
    lead: str = ""
    """What must still be written before it, such as the space after a colon."""
    trail: str = ""
    """And after it, such as the comma before the next line's key."""

    @property
    def text(self) -> str:
        return self.document.text.content[self.start : self.end]

    @property
    def prefix(self) -> str:
        """What is typed before the cursor."""
        return self.document.text.content[self.start : self.offset]

    @property
    def siblings(self) -> list[Any]:
        """The other keys of its mapping, or the other items of its list."""
        owner = value_at(self.document.value, self.route[:-1]) if self.route else None
        if isinstance(owner, list):
            return [item for index, item in enumerate(owner) if index != self.route[-1]]
        is_listed = self.role == "value" or self.has_colon
        return [key for key in owner if not is_listed or key != self.route[-1]] if isinstance(owner, dict) else []

    def as_key(self) -> "Spot":
        """This value as the first key of a mapping."""
        return self._replace(role="key", route=(*self.route, self.text), may_open_block=False)

    def as_item(self) -> "Spot":
        """This value as the first item of a list."""
        opening, closing = ("- ", "") if self.may_open_block else ("[", "]")
        return self._replace(route=(*self.route, 0), lead=self.lead + opening, trail=closing + self.trail)

    def written(self, value: object, *, opens_block: bool = False) -> tuple[int, str]:
        """Where the text to replace ends, and what replaces it so that this key or value reads as `value`."""
        is_quoted = self.style in ("'", '"')
        if not isinstance(value, str):
            text = json.dumps(value, ensure_ascii=False)
        elif self.style == "'":
            text = value.replace("'", "''") + "'"
        elif is_quoted or self.document.syntax == "json":
            text = json.dumps(value, ensure_ascii=not value.isprintable())[is_quoted:]
        else:
            text = value if self.style or stays_text_unquoted(value) else in_quotes(value)
        if self.role == "key" and not self.has_colon:
            text += ":" if opens_block and not self.in_flow else ": "
        elif is_quoted and self.is_closed and not self.trail:
            return self.end, text[:-1]
        return self.end + (is_quoted and self.is_closed), self.lead + text + self.trail


def value_at(value: Any, route: Route) -> Any:
    """None where the route leads nowhere."""
    for step in route:
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
