"""Putting the word that was meant in the place of the one that was written, with the quoting that its place needs."""

import json
import re
from collections.abc import Iterator
from typing import Any

from seraph_validator.commands.fix.edits import differences, read_values, splice
from seraph_validator.commands.fix.yaml_edits import Edit
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.wording import in_quotes
from seraph_validator.results import Respell


def respellings(data: bytes, content: str, start: int, end: int, guess: Respell) -> Iterator[Edit]:
    """One edit for each time that the word stands between two offsets into `content`, the text of `data`."""
    spans = [match.span() for match in _word(guess.written).finditer(content, start, end)]
    document = read_values(data)
    scalar = document and _scalar_at(document, start)
    if document is None or not scalar:
        # Markdown, Python or a comment.
        yield from (Edit(*span, guess.meant) for span in spans)
        return
    node, value = scalar
    wanted = _respelt(value, guess) if isinstance(value, str) else [guess.meant]
    # Escapes or folding may hide the word, and then the whole value is written anew.
    for span in (*spans,) or (None,):
        for edit in _ways_to_write(document, node, span, guess, wanted):
            after = read_values(splice(data, [edit]))
            changed = after and differences(document.value, after.value) == 1 and _scalar_at(after, node.start)
            if changed and changed[1] in wanted:
                yield edit
                break


def _word(written: str) -> re.Pattern[str]:
    """Not as a part of a longer word, unless that part is the letter of an escape such as `\\n`."""
    before = r"(?:(?<!\w)|(?<=\\[nrt]))" if re.match(r"\w", written) else ""
    after = r"(?!\w)" if re.match(r"\w", written[-1:]) else ""
    return re.compile(before + re.escape(written) + after if written else "(?!)")


def _respelt(value: str, guess: Respell) -> list[str]:
    found = _word(guess.written).finditer(value)
    return [value[: each.start()] + guess.meant + value[each.end() :] for each in found] or (
        [guess.meant] if value == guess.written else []
    )


def _ways_to_write(
    document: Document, node: Node, span: tuple[int, int] | None, guess: Respell, wanted: list[str]
) -> Iterator[Edit]:
    """The smallest first."""
    earlier = 0
    if span:
        for text in (guess.meant, _in_double_quotes(guess.meant)[1:-1], guess.meant.replace("'", "''")):
            yield Edit(*span, text)
        earlier = len(_word(guess.written).findall(document.text.content, node.start, span[0]))
    if earlier < len(wanted) and node.style not in ("|", ">"):
        whole = wanted[earlier]
        yield Edit(node.start, node.end, _in_double_quotes(whole) if node.style == '"' else in_quotes(whole))


def _in_double_quotes(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _scalar_at(document: Document, offset: int) -> tuple[Node, Any] | None:
    """The key or the scalar value that is written at an offset."""
    pending, seen = [(document.root, document.value)], set()
    while pending:
        node, value = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if node.is_scalar and node.start <= offset < node.end:
            return node, value
        if node.entries and isinstance(value, dict):
            for key, (key_node, inner) in node.entries.items():
                pending += [(key_node, key), (inner, value.get(key))]
        elif node.items and isinstance(value, list):
            pending += zip(node.items, value, strict=False)
    return None
