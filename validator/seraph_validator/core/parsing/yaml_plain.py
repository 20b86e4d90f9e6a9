"""Everyday YAML, read many times faster with libyaml.

libyaml and PyYAML's Python parser disagree on some texts, and the hosts use the latter. So this reads only what both
are known to read alike, and gives up on anything else: errors, tags, anchors, merges, repeated keys and odd characters.
A differential test and a fuzzer hold it to that.
"""

import re
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from seraph_validator.core import limits
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.text import Text

STRING = "tag:yaml.org,2002:str"
_IMPLICIT_TAGS: dict[str, list[tuple[str, Any]]] = yaml.SafeLoader.yaml_implicit_resolvers
_CONSTRUCTOR = SafeConstructor()
_LONGEST_NUMBER = 100
_ODD_CHARACTERS = ("\t", "\x85", "\ufeff", "\u2028", "\u2029", "\n%")


class _NotPlainError(Exception):
    pass


class _TooManyValuesError(Exception):
    pass


def implicit_tag(typed: str) -> str:
    """What YAML 1.1 takes an unquoted scalar for."""
    for tag, pattern in _IMPLICIT_TAGS.get(typed[:1], ()):
        if pattern.match(typed):
            return tag
    return STRING


def read_plain(text: Text, source: str, offset: int) -> Document | None:
    """`source` is the part of `text` that starts at `offset`. None if it needs the Python parser."""
    if source.startswith("%") or any(map(source.__contains__, _ODD_CHARACTERS)):
        return None
    if "#" in source and re.search(r"[|>][-+0-9]{0,2}#", source):
        return None
    try:
        reader = _Reader(source, offset)
        value, root = reader.document()
    except _TooManyValuesError:
        text.meter.add(limits.PARSED_VALUES, reader.values, text.name)
        return None
    except (yaml.YAMLError, ValueError, _NotPlainError):
        return None
    text.meter.add(limits.PARSED_VALUES, reader.values, text.name)
    text.is_plain_yaml = True
    return Document(text, "yaml", value, root, [])


class _Reader:
    def __init__(self, source: str, offset: int) -> None:
        self._next: Any = yaml.cyaml.CParser(source).get_event  # type: ignore[attr-defined]
        self._offset = offset
        self.values = 0

    def document(self) -> tuple[Any, Node]:
        self._next()
        if type(self._next()) is not yaml.DocumentStartEvent:
            raise _NotPlainError
        read = self._value(self._next(), 0, False)
        self._next()
        if type(self._next()) is not yaml.StreamEndEvent:
            raise _NotPlainError
        return read

    def _value(self, event: Any, depth: int, in_flow: bool) -> tuple[Any, Node]:
        self.values += 1
        if self.values > limits.VALUES:
            raise _TooManyValuesError
        if event.anchor is not None or event.tag is not None:
            raise _NotPlainError
        node = Node(self._offset + event.start_mark.index, self._offset + event.end_mark.index)
        if type(event) is not yaml.ScalarEvent:
            if depth >= limits.NESTING:
                raise _NotPlainError
            read = self._mapping if type(event) is yaml.MappingStartEvent else self._sequence
            return read(node, depth + 1, event.flow_style), node
        typed = event.value
        if event.style:
            node.style = event.style
            return typed, node
        if in_flow and (not typed or "?" in typed or ":" in typed):
            raise _NotPlainError
        if typed[:1] not in _IMPLICIT_TAGS or (tag := implicit_tag(typed)) is STRING:
            return typed, node
        if tag not in SafeConstructor.yaml_constructors or len(typed) > _LONGEST_NUMBER:
            raise _NotPlainError
        return SafeConstructor.yaml_constructors[tag](_CONSTRUCTOR, yaml.ScalarNode(tag, typed)), node

    def _mapping(self, node: Node, depth: int, is_flow: bool) -> dict[str, Any]:
        result: dict[str, Any] = {}
        node.entries = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key, key_node = self._value(event, depth, is_flow)
            if type(key) is not str or key in result:
                raise _NotPlainError
            result[key], value_node = self._value(self._next(), depth, is_flow)
            node.entries[key] = key_node, value_node
            node.end = value_node.end
        if is_flow:
            self._close_flow(node, "{", event)
        return result

    def _sequence(self, node: Node, depth: int, is_flow: bool) -> list[Any]:
        result: list[Any] = []
        node.items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            item, item_node = self._value(event, depth, is_flow)
            result.append(item)
            node.items.append(item_node)
            node.end = item_node.end
        if is_flow:
            self._close_flow(node, "[", event)
        return result

    def _close_flow(self, node: Node, style: str, closing: Any) -> None:
        node.style, node.end = style, self._offset + closing.end_mark.index
