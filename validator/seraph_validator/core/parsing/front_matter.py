"""The YAML block at the top of a Markdown file."""

import re
from typing import NamedTuple

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files.stand_ins import stand_in
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import quote

FENCE = "---"


class FrontMatter(NamedTuple):
    """Offsets: the YAML lies between `start` and `end`, and the Markdown begins at `body`."""

    start: int
    end: int
    body: int


def locate(text: Text) -> FrontMatter:
    """The block between two lines that are exactly `---`. A byte-order mark is the caller's to judge."""
    content, start = text.content, len(FENCE) + 1
    if content[:start] not in (FENCE, FENCE + "\n"):
        raise not_opened(text)
    closing = re.compile(r"^---$", re.MULTILINE).search(content, start)
    if closing is None:
        raise not_closed(text)
    return FrontMatter(start, closing.start(), min(closing.end() + 1, len(content)))


def not_opened(text: Text) -> ReadError:
    """Why a file does not begin with front matter."""
    text.require_narrow()
    content = text.content
    first_line = content[: text.line_around(0)[1]]
    hint = "begin the file with a `---` line, then the YAML fields, then another `---` line"
    if not content.strip():
        message = "the file is empty, but must begin with front matter"
    elif cause := stand_in(content):
        message, hint = f"the file is {cause[0]}", cause[1]
    elif first_line.startswith("```"):
        message, hint = "the file is wrapped in a Markdown code fence", "remove both fence lines"
    elif first_line.startswith(FENCE):
        message, hint = "the opening `---` must be alone on its line", "remove what follows it, spaces included"
    elif content.lstrip().startswith(FENCE):
        message, hint = "white space comes before the opening `---`", "make `---` the very first characters of the file"
    elif first_line.strip() and not first_line.strip("-+\u2013\u2014 "):
        message, hint = f"front matter opens with `---`, not {quote(first_line)}", "write three plain hyphens"
    else:
        message = "the file does not begin with front matter"
    return ReadError(common.FRONT_MATTER, text.at(0, len(first_line)), message, hint)


def not_closed(text: Text) -> ReadError:
    """Why front matter does not end."""
    if near := re.search(r"\n([ \t]*-{3,}[ \t]*)(?:\n|\Z)", text.content):
        message = "the closing line must be exactly `---`"
        return ReadError(common.FRONT_MATTER, text.at(*near.span(1)), message, "remove the spaces or extra hyphens")
    message = "the front matter is never closed"
    return ReadError(common.FRONT_MATTER, text.at(0, len(FENCE)), message, "add a `---` line after the last field")
