"""Parser events to PyYAML's node graph, without recursion and under the limits."""

from typing import Any

import yaml
from yaml import MappingNode, ScalarNode, SequenceNode
from yaml.composer import ComposerError

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_plain import STRING, implicit_tag
from seraph_validator.core.wording import quote

MERGE = "tag:yaml.org,2002:merge"


class _Open:
    """A collection whose end has not been read, with the totals at its start."""

    __slots__ = ("anchor", "characters", "children", "height", "node", "values")

    def __init__(self, node: Any, anchor: str | None, values: int, characters: int) -> None:
        self.node = node
        self.anchor = anchor
        self.values = values
        self.characters = characters
        self.children: list[Any] = []
        self.height = 0


class Composer:
    """Composes one document. `offset` is where the parser's input starts in `text`, and `meter` counts its work."""

    def __init__(self, text: Text, offset: int, meter: limits.Meter | None) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.own_pairs: dict[MappingNode, int] = {}
        """For mappings with a merge key: how many pairs are their own."""
        self._text = text
        self._offset = offset
        self._meter = meter
        self._stack = [_Open(None, None, 0, 0)]
        self._anchors: dict[str, Any] = {}
        self._weights: dict[str, tuple[int, int, int]] = {}
        self.values = 0
        self.characters = 0

    def compose(self, parser: Any) -> Any:
        """The root node, or None for an empty text. Raises `yaml.YAMLError` or a `ReadError`."""
        documents = self._stack[0].children
        while True:
            event = parser.get_event()
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent:
                self._open(event, MappingNode, "tag:yaml.org,2002:map")
            elif kind is yaml.SequenceStartEvent:
                self._open(event, SequenceNode, "tag:yaml.org,2002:seq")
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close(event)
            elif kind is yaml.AliasEvent:
                self._alias(event)
            elif kind is yaml.DocumentStartEvent and documents:
                raise ComposerError(None, None, "found another document", event.start_mark)
            elif kind is yaml.StreamEndEvent:
                return documents[0] if documents else None

    def _scalar(self, event: Any) -> None:
        value, tag, parent = event.value, event.tag, self._stack[-1]
        if tag is None or tag == "!":
            tag = implicit_tag(value) if event.implicit[0] else STRING
        node = ScalarNode(tag, value, event.start_mark, event.end_mark, event.style)
        parent.children.append(node)
        self._grow(event, 1, len(value))
        if event.anchor is not None:
            self._name(event, node)
            self._weights[event.anchor] = (1, len(value), 0)

    def _open(self, event: Any, kind: type[MappingNode | SequenceNode], usual_tag: str) -> None:
        tag = usual_tag if event.tag in (None, "!") else event.tag
        node = kind(tag, [], event.start_mark, event.end_mark, event.flow_style)
        self._stack[-1].children.append(node)
        self._stack.append(_Open(node, event.anchor, self.values, self.characters))
        self._grow(event, 1, 0)
        self._limit_depth(event, 0)
        if event.anchor is not None:
            self._name(event, node)

    def _close(self, event: Any) -> None:
        closed = self._stack.pop()
        node, children = closed.node, closed.children
        if type(node) is MappingNode:
            node.value = list(zip(children[::2], children[1::2], strict=True))
            if merges := sum(key.tag == MERGE for key, _ in node.value):
                self.own_pairs[node] = len(node.value) - merges
        else:
            node.value = children
        node.end_mark = event.end_mark if node.flow_style or not children else children[-1].end_mark
        parent, height = self._stack[-1], closed.height + 1
        parent.height = max(parent.height, height)
        if closed.anchor is not None:
            self._weights[closed.anchor] = (self.values - closed.values, self.characters - closed.characters, height)

    def _alias(self, event: Any) -> None:
        parent, node = self._stack[-1], self._anchors.get(event.anchor)
        if node is None:
            raise ComposerError(None, None, "found undefined alias", event.start_mark)
        if event.anchor not in self._weights:
            # An empty stand-in keeps every later walk over the value finite.
            node = type(node)(node.tag, [], event.start_mark, event.end_mark, True)
            message = f"the alias {quote('*' + event.anchor)} stands inside the value that it names, which never ends"
            hint = "write the value out, or point the alias at another anchor"
            self.diagnostics.append(Diagnostic(common.RECURSIVE_ALIAS, self._place(event), message, hint))
        values, characters, height = self._weights.get(event.anchor, (1, 0, 1))
        parent.children.append(node)
        parent.height = max(parent.height, height)
        self._grow(event, values, characters)
        self._limit_depth(event, height)

    def _name(self, event: Any, node: Any) -> None:
        if event.anchor in self._anchors:
            raise ComposerError(None, None, "found duplicate anchor", event.start_mark)
        self._anchors[event.anchor] = node

    def _grow(self, event: Any, values: int, characters: int) -> None:
        if self._meter:
            self._meter.add(limits.SLOW_YAML_VALUES, 1, self._text.name)
        self.values += values
        self.characters += characters
        if self.values > limits.VALUES:
            excess = f"{limits.VALUES:,} values"
        elif self.characters > limits.EXPANDED_CHARACTERS:
            excess = f"{limits.EXPANDED_CHARACTERS:,} characters"
        else:
            return
        cause = "aliases expand the document to" if type(event) is yaml.AliasEvent else "the document has"
        message = f"{cause} more than the limit of {excess}"
        raise ReadError(common.LIMIT_EXCEEDED, self._place(event), message, "split the file, or repeat less")

    def _limit_depth(self, event: Any, height: int) -> None:
        if len(self._stack) - 1 + height > limits.NESTING:
            message = f"values are nested deeper than the limit of {limits.NESTING} levels"
            raise ReadError(common.LIMIT_EXCEEDED, self._place(event), message, "flatten the structure")

    def _place(self, event: Any) -> Place:
        return self._text.at(self._offset + event.start_mark.index, self._offset + event.end_mark.index)
