"""What must hold for any input to the readers. The property tests and the fuzzers share these."""

import json

import yaml

from seraph_validator.engine import front_matter
from seraph_validator.engine.json_reader import read_json
from seraph_validator.engine.problems import Fault
from seraph_validator.engine.text import Text
from seraph_validator.engine.yaml_reader import read_yaml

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
    except Fault as fault:
        _require_inside(text, fault.problem)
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
    except Fault as fault:
        _require_inside(text, fault.problem)
        return REFUSED, None, [fault.problem.rule.id], [fault.problem.place]
    for problem in document.problems:
        _require_inside(text, problem)
    rules = [problem.rule.id for problem in document.problems]
    places = [(problem.place.start, problem.place.end) for problem in document.problems]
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


def _require_inside(text, problem):
    assert 0 <= problem.place.start <= len(text.content)
    assert problem.message
    assert problem.hint
