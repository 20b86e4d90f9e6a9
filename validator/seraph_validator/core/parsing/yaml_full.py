"""Any YAML, read with PyYAML's Python parser and its safe constructor."""

from typing import Any

import yaml
from yaml import MappingNode, ScalarNode
from yaml.constructor import SafeConstructor

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document, Node, repeated_key
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_composer import Composer
from seraph_validator.core.parsing.yaml_errors import explain
from seraph_validator.core.parsing.yaml_plain import STRING
from seraph_validator.core.wording import in_quotes, quote


def read_full(text: Text, source: str, offset: int) -> Document:
    """`source` is the part of `text` that starts at `offset`."""
    try:
        composer, root = _compose(text, source, offset)
        text.meter.add(limits.PARSED_VALUES, composer.values, text.name)
        if root is None:
            return Document(text, "yaml", None, Node(offset, offset), [])
        builder = _Builder(text, offset, composer)
        value = builder.construct_document(root)
    except yaml.YAMLError as error:
        text.require_narrow()
        raise explain(error, text, offset, offset + len(source)) from None
    return Document(text, "yaml", value, builder.locate(root, ()), composer.diagnostics)


def _compose(text: Text, source: str, offset: int) -> tuple[Composer, Any]:
    # Without libyaml all YAML is slow, which must not change a verdict.
    meter = text.meter if yaml.__with_libyaml__ else None
    if meter:
        meter.add(limits.SLOW_YAML_FILES, 1, text.name)
        meter.add(limits.SLOW_YAML_TEXT, len(source), text.name)
    composer, parser = Composer(text, offset, meter), yaml.SafeLoader(source)
    try:
        root = composer.compose(parser)
        if meter:
            meter.add(limits.SLOW_YAML_TEXT, max(composer.characters - len(source), 0), text.name)
        return composer, root
    except (ValueError, OverflowError):
        # The scanner passes an escape such as \UFFFFFFFF straight to chr().
        place = text.at(offset + parser.index)
        raise ReadError(common.IMPOSSIBLE_VALUE, place, "this number is out of range", "correct it") from None
    finally:
        if meter:
            meter.add(limits.SLOW_YAML_VALUES, len(parser.tokens), text.name)  # what it scanned beyond a mistake


class _Builder(SafeConstructor):
    """PyYAML's safe values, with a place for each of them and for its failures."""

    def __init__(self, text: Text, offset: int, composer: Composer) -> None:
        super().__init__()
        self._text = text
        self._offset = offset
        self._composer = composer
        self._located: dict[object, Node] = {}

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if node.tag == STRING and type(node) is ScalarNode:
            return node.value
        is_integer = node.tag.endswith(":int")
        try:
            if is_integer and len(node.value) > limits.NUMBER_DIGITS + 1:
                raise ValueError("it has too many digits")
            value = super().construct_object(node, deep)
            if is_integer and abs(value).bit_length() > 64 and abs(value) >= 10**limits.NUMBER_DIGITS:
                raise ValueError("it has too many digits")
        except (ValueError, LookupError, AttributeError, OverflowError, TypeError):
            raise self._impossible(node) from None
        return value

    def locate(self, node: Any, route: Route) -> Node:
        """Call after construction, which resolves merge keys in place."""
        start, end = self._offset + node.start_mark.index, self._offset + node.end_mark.index
        if type(node) is ScalarNode:
            return Node(start, end, node.style or "")
        if node in self._located:
            return self._located[node]
        located = self._located[node] = Node(start, end)
        if type(node) is MappingNode:
            located.style = "{" if node.flow_style else ""
            located.entries = self._entries(node, route)
        else:
            located.style = "[" if node.flow_style else ""
            located.items = [self.locate(item, (*route, index)) for index, item in enumerate(node.value)]
        return located

    def _entries(self, node: MappingNode, route: Route) -> dict[Any, tuple[Node, Node]]:
        entries: dict[Any, tuple[Node, Node]] = {}
        own: dict[Any, Node] = {}
        repeats: list[Diagnostic] = []
        merged = len(node.value) - self._composer.own_pairs.get(node, len(node.value))
        for index, (key_node, value_node) in enumerate(node.value):
            if type(key_node) is not ScalarNode:
                continue
            key = key_node.value if key_node.tag == STRING else self._key(key_node)
            key_place = self.locate(key_node, route)
            value_place = self.locate(value_node, (*route, key))
            if index >= merged:
                if key in own:
                    old, new = (self._text.content[each.start : each.end] for each in (entries[key][1], value_place))
                    repeats.append(repeated_key(self._text, (*route, key), own[key], key_place, is_same=old == new))
                own[key] = key_place
            entries[key] = (key_place, value_place)
        if len(repeats) > 1 and route and type(route[-1]) is int:
            # Two list items that ran together repeat every key, for one mistake.
            first = next((each for each in repeats if each.is_error), repeats[0])
            repeats = [first._replace(hint="if a new list item starts here, begin it with `- `")]
        self._composer.diagnostics += repeats
        return entries

    def _key(self, node: ScalarNode) -> Any:
        # Under tags such as !!omap, PyYAML never builds the mapping, so its keys may be anything.
        try:
            key = self.construct_object(node)
            hash(key)
        except (yaml.YAMLError, ReadError, TypeError):
            return node.value
        return key

    def _impossible(self, node: Any) -> ReadError:
        place = self._text.at(self._offset + node.start_mark.index, self._offset + node.end_mark.index)
        typed = self._text.content[place.start : place.end]
        kind = node.tag.rpartition(":")[2]
        meaning = {"timestamp": "a date", "int": "an integer", "float": "a number", "bool": "a boolean"}.get(kind, kind)
        message = f"YAML reads {quote(typed)} as {meaning}, and it is not a possible one"
        hint = f"correct it, or put it in quotes if it is text: {quote(in_quotes(str(node.value)))}"
        return ReadError(common.IMPOSSIBLE_VALUE, place, message, hint)
