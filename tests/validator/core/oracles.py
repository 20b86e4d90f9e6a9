"""What must hold for any input to the readers. The property tests and the fuzzers share these."""

import json

import yaml

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_reader import read_yaml

REFUSED = "refused"


def yaml_agrees_with_pyyaml(source):
    """The same verdict and value as PyYAML's Python parser; the same positions with and without libyaml."""
    text = Text("file", source)
    quick, plain = (_outcome(read_yaml, text, libyaml=libyaml) for libyaml in (True, False))
    if "limit-exceeded" in (*quick[2], *plain[2]):
        return
    assert quick == plain
    # Left out: values without an end, and a second byte-order mark, which PyYAML would take for the first.
    if "recursive-alias" not in plain[2] and not text.content.startswith("\ufeff"):
        assert plain[0] == _peer(yaml.safe_load, text.content)


def json_agrees_with_python(source):
    text = Text("file", source)
    value, _, rules, _ = _outcome(read_json, text)
    if "limit-exceeded" not in rules:
        assert value == _peer(json.loads, text.content)


def front_matter_agrees_with_lines(source):
    text = Text("file", source)
    lines = text.content.split("\n")
    try:
        block = front_matter.locate(text)
    except ReadError as error:
        _require_inside(text, error.diagnostic)
        assert lines[0] != "---" or "---" not in lines[1:]
        return
    closing = lines.index("---", 1)
    assert lines[0] == "---"
    assert text.content[block.start : block.end] == "".join(f"{line}\n" for line in lines[1:closing])
    assert text.content[block.body :] == "\n".join(lines[closing + 1 :])
    _outcome(read_yaml, text, block.start, block.end)


def _outcome(read, text, *bounds, **options):
    """The value, every position, the rules that fired, and their places."""
    try:
        document = read(text, *bounds, **options)
    except ReadError as error:
        _require_inside(text, error.diagnostic)
        return REFUSED, None, [error.diagnostic.rule.id], [error.diagnostic.place]
    for diagnostic in document.diagnostics:
        _require_inside(text, diagnostic)
    rules = [diagnostic.rule.id for diagnostic in document.diagnostics]
    places = [(diagnostic.place.start, diagnostic.place.end) for diagnostic in document.diagnostics]
    return _canonical(document.value), _spans(document.root, len(text.content)), rules, places


def _peer(load, source):
    try:
        return _canonical(load(source))
    except Exception:
        return REFUSED


def _canonical(value):
    if isinstance(value, dict):
        return [(repr(key), _canonical(item)) for key, item in value.items()], "mapping"
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value], type(value).__name__
    return sorted(map(repr, value)) if isinstance(value, set) else repr(value)


def _spans(node, length):
    assert 0 <= node.start <= length
    assert 0 <= node.end <= length
    children = node.items or [child for pair in (node.entries or {}).values() for child in pair]
    return node.start, node.end, node.style, [_spans(child, length) for child in children]


def _require_inside(text, diagnostic):
    assert 0 <= diagnostic.place.start <= len(text.content)
    assert diagnostic.message
    assert diagnostic.hint
