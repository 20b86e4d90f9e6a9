"""YAML that parses, but not as its author meant."""

import re
from collections.abc import Iterator
from datetime import date

from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.wording import in_quotes, quote, subject
from seraph_validator.results import Replace


def retyped(document: Document, route: Route, value: object, *, key: bool = False) -> Diagnostic | None:
    """For a place that needs text: the diagnostic, if `value` is a number, boolean or date only for want of quotes."""
    place = document.key_at(*route) if key else document.at(*route)
    typed = document.text.content[place.start : place.end]
    if document.syntax != "yaml" or not isinstance(value, int | float | date) or typed[:1] in "!&\"'":
        return None
    written = in_quotes(typed)
    assert place.start is not None
    return Diagnostic(
        common.UNQUOTED_VALUE,
        place,
        f"{'a key' if key else subject(route)} must be text, but YAML reads {quote(typed)} as {_reading(typed, value)}",
        f"put it in quotes: {quote(written)}",
        Replace(place.file, place.start, place.start + len(typed), written, f"quoted {quote(typed)}"),
    )


def altered(document: Document, route: Route, value: object) -> Diagnostic | None:
    """For a place that takes any type: a warning if the value differs from what was typed, as 9:30 from 570."""
    typed = document.typed(*route)
    if isinstance(value, bool):
        changed = typed.lower() not in ("true", "false")
    else:
        changed = isinstance(value, date) or ":" in typed or re.match(r"[-+]?0[0-9_]|\+", typed) is not None
    diagnostic = retyped(document, route, value) if changed else None
    if diagnostic is None:
        return None
    message = f"YAML reads {quote(typed)} as {_reading(typed, value)}"
    return diagnostic._replace(message=message, hint=f"if it is text, {diagnostic.hint}", fix=None, severity="warning")


def lost_text(document: Document) -> Iterator[Diagnostic]:
    """Text that YAML drops or changes, wherever it stands."""
    aliases = set(re.findall(r"\*([\w-]+)", document.text.content))
    for route, node, value in document.scalars():
        if found := _cut_by_comment(document, node, value) or _misread(document.source(node), node, value, aliases):
            start = node.end + 1 if found is _COMMENT else node.start
            place = Place(document.text.name, start, max(start + 1, node.end), route)
            yield Diagnostic(common.MISREAD_TEXT, place, found[0].replace("VALUE", subject(route), 1), found[1])


_COMMENT = ("` #` starts a comment, so VALUE ends here", "put the whole value in quotes, or write a comment as `# ...`")


def _cut_by_comment(document: Document, node: Node, value: object) -> tuple[str, str] | None:
    after = document.text.content[node.end : node.end + 3]
    if node.style or not after.startswith(" #") or after[2:] in " \n#":
        return None
    # `#word` after a single word is more likely a tight comment than a part of the value.
    is_prose = isinstance(value, str) and (" " in value or after[2].isdigit())
    return _COMMENT if is_prose or node.start == node.end else None


def _misread(typed: str, node: Node, value: object, aliases: set[str]) -> tuple[str, str] | None:
    if not isinstance(value, str):
        return None
    if node.style == '"' and re.search(r"(?<![A-Za-z])[A-Za-z]:\\[0abefnrtvNLP_][A-Za-z0-9]", typed):
        return "in double quotes, the backslashes of VALUE become control characters", "use single quotes"
    if node.style:
        return None
    first = typed.partition(" ")[0]
    if first == "!" or (first.startswith("&") and first[1:] not in aliases):
        return f"YAML takes {quote(first)} as markup and drops it from VALUE", "put the whole value in quotes"
    if re.search(r"\n *- ", typed):
        return "an indented `-` line is joined to the text of VALUE", "line the items up, or use a `|` block for text"
    if len(value) > 1 and value[0] + value[-1] in ("\u201c\u201d", "\u2018\u2019", "\u201e\u201c"):
        return "curly quotes are not YAML quotes, so they are part of VALUE", 'use straight quotes: `"`'
    return None


def _reading(typed: str, value: object) -> str:
    if isinstance(value, bool):
        return f"the boolean {str(value).lower()}"
    if isinstance(value, date):
        return "a date"
    return f"the number {value}" if isinstance(value, int) and len(typed) < 30 and str(value) != typed else "a number"
