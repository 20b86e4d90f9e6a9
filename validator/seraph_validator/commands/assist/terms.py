"""What may stand at the cursor: from the file's schema, from its dialect, or from the catalogue of rules."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from seraph_validator import catalogue, dialects
from seraph_validator.commands.assist.markdown import about_schema, explain_rule
from seraph_validator.core.credentials import Masker, mask_source
from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.parsing.tolerant_reader import spot_at
from seraph_validator.core.schema.walk import Subschema, schema_of
from seraph_validator.dialects.assisting import Fragment, Guide, Term, text_of
from seraph_validator.dialects.base import Cursor
from seraph_validator.suppression import never_hidden

_IGNORED_RULES = re.compile(r"#[ \t]*seraph-kit:[ \t]*ignore[ \t]*\[([^]\[\n]*)(\]?)")


class Lookup:
    """The terms for a key, a value, or a fragment of one."""

    def __init__(self, spot: Spot, schema: Subschema, terms: Iterable[Term], fragment: Fragment | None = None) -> None:
        self.start, self.end = (fragment.start, fragment.end) if fragment else (spot.start, spot.end)
        self._spot = spot
        self._schema = schema
        self._terms = list(terms)
        self._fragment = fragment

    @cached_property
    def mask(self) -> Callable[[str], str]:
        """Hides this file's credentials, and whatever looks like one."""
        return Masker(mask_source(self._spot.document.text.content)[1]).mask

    @staticmethod
    def label(term: Term) -> str:
        return term.value if isinstance(term.value, str) else json.dumps(term.value)

    def offered(self) -> Iterator[Term]:
        spot = self._spot
        if not self.start <= spot.offset <= self.end or "\n" in spot.document.text.content[self.start : self.end]:
            return
        is_item = bool(spot.route) and isinstance(spot.route[-1], int)
        repeats = spot.siblings if not self._fragment and (is_item or spot.role == "key") else []
        present = {each for each in repeats if isinstance(each, str)}
        for term in self._terms:
            label = self.label(term)
            fits = isinstance(term.value, str) or not spot.style
            if term.is_offered and fits and label not in present and label.isprintable() and self.mask(label) == label:
                yield term

    def written(self, term: Term) -> tuple[int, str]:
        if self._fragment:
            return self.end, term.value + self._fragment.closing
        types = self._schema.at((*self._spot.route[:-1], term.value)).types if self._spot.role == "key" else []
        return self._spot.written(term.value, opens_block=bool(types) and set(types) <= {"object", "array"})

    def named(self) -> list[Term]:
        """The terms that are written here."""
        written = self._spot.document.text.content[self.start : self.end].strip()
        return [term for term in self._terms if self.label(term) == written]

    def explained(self) -> Term | None:
        """The term that is written here, or else what the schema says of this place."""
        if self.start == self.end:
            return None
        for term in self.named():
            if term.documentation or term.quotation or term.tool or term.target or term.kind == "reference":
                return term
        route = self._spot.route
        if self._fragment or not (keys := [index for index, step in enumerate(route) if isinstance(step, str)]):
            return None
        # An item of a list is explained by the list's key.
        route = route[: keys[-1] + 1]
        term = _key_term(self._schema.at(route[:-1]), str(route[-1]))
        return term if term.documentation else None


def look_up(cursor: Cursor) -> list[Lookup]:
    """One for each way in which the text at the cursor can go on."""
    guide = dialects.load(cursor.location.dialect).guide(cursor)
    spot = spot_at(text_of(cursor.files, cursor.file), guide.syntax, cursor.offset) if guide else None
    if guide is None or spot is None:
        return []
    schema = schema_of(guide.schema(spot.document), spot.document.value)
    if fragment := _ignored_rule(spot) if spot.role == "comment" else guide.fragment(spot):
        return [Lookup(spot, schema, fragment.terms, fragment)]
    if spot.role == "comment":
        return []
    return [Lookup(each, schema, _terms(guide, schema, each)) for each in _readings(spot, schema)]


def _readings(spot: Spot, schema: Subschema) -> list[Spot]:
    if not spot.may_open_block:
        return [spot]
    if schema.at(spot.route).types == ["array"] and not spot.style:
        spot = spot.as_item()
    return [spot, spot.as_key()]


def _terms(guide: Guide, schema: Subschema, spot: Spot) -> Iterable[Term]:
    if (terms := guide.terms(spot)) is not None:
        return terms
    if spot.role == "key":
        owner = schema.at(spot.route[:-1])
        return [_key_term(owner, key) for key in owner.keys()]  # noqa: SIM118
    return [Term(value, "value") for value in schema.at(spot.route).values()]


def _key_term(owner: Subschema, key: str) -> Term:
    schema = owner.at((key,))
    detail = ", ".join(filter(None, [" or ".join(schema.types), "required" * (key in owner.required)]))
    return Term(key, "key", detail, about_schema(schema))


def _ignored_rule(spot: Spot) -> Fragment | None:
    content = spot.document.text.content
    for comment in _IGNORED_RULES.finditer(content, spot.start, spot.end):
        if comment.start(1) <= spot.offset <= comment.end(1):
            words = re.compile(r"[^\s,]*").finditer(content, *comment.span(1))
            word = next(each for each in words if each.end() >= spot.offset)
            others = set(comment[1].replace(",", " ").split()) - {word[0]} | never_hidden()
            terms = [
                Term(rule.id, "rule", rule.summary, explain_rule(rule.id), is_offered=rule.id not in others)
                for rule in catalogue.all_rules().values()
            ]
            return Fragment(*word.span(), terms, "" if comment[2] or word.end() < comment.end(1) else "]")
    return None
