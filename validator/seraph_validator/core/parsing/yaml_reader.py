"""YAML 1.1 with positions. Values and verdicts are those of PyYAML's Python parser, which the hosts use."""

import re

import yaml

from seraph_validator.core import limits
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_plain import read_plain

_TELLTALES = (" #", ":\\", "&", "! ", "\u201c", "\u2018", "\u201e")
# A line with a value on it, then a `-` line that is indented further.
_DEEPER_ITEM = re.compile(r"\n( *)(?! ).+\n(?<!:\n)\n*\1 +- ")


def read_yaml(text: Text, start: int = 0, end: int | None = None, *, libyaml: bool = True) -> Document:
    """Read a text, or the part between two offsets. Raises a `ReadError` where PyYAML would raise anything."""
    source = text.content[start:end]
    text.meter.add(limits.PARSED_TEXT, len(source), text.name)
    document = read_plain(text, source, start) if libyaml and yaml.__with_libyaml__ else None
    if document is None:
        from seraph_validator.core.parsing.yaml_full import read_full

        document = read_full(text, source, start)
    text.yaml_span = start, start + len(source)
    if any(map(source.__contains__, _TELLTALES)) or _DEEPER_ITEM.search(f"\n{source}"):
        from seraph_validator.core.parsing.yaml_surprises import lost_text

        document.diagnostics += lost_text(document)
    return document
