"""What may stand at the cursor: from the file's dialect, from its schema, or from the catalogue of rules."""

import re
from collections.abc import Iterable, Iterator

from seraph_validator import catalogue, dialects
from seraph_validator.commands.assist.markdown import about_schema, explain_rule, label
from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.parsing.tolerant_reader import spot_at
from seraph_validator.core.schema.walk import Subschema, schema_of
from seraph_validator.dialects.assisting import Fragment, Guide, Term, text_of
from seraph_validator.dialects.base import Cursor
from seraph_validator.suppression import never_hidden

_IGNORED_RULES = re.compile(r"#[ \t]*seraph-kit:[ \t]*ignore[ \t]*\[([^]\[\n]*)(\]?)")
_RULE_ID = re.compile(r"[^\s,]*")


def look_up(cursor: Cursor) -> list["Lookup"]:
    """One for each way in which the text at the cursor can go on."""
    guide = dialects.load(cursor.location.dialect).guide(cursor)
    spot = spot_at(text_of(cursor.files, cursor.file), guide.syntax, cursor.offset) if guide else None
    if guide is None or spot is None:
        return []
    if fragment := _ignored_rule(spot) if spot.role == "comment" else guide.fragment(spot):
        return [_FragmentLookup(spot, fragment)]
    if spot.role not in ("key", "value"):
        return []
    schema = schema_of(guide.schema(spot.document), spot.document.value)
    if spot.role == "value" and not spot.style and schema.at(spot.route).is_list:
        spot = spot.as_item()
    readings = [spot, spot.as_key()] if spot.may_open_block else [spot]
    return [_WholeLookup(each, guide, schema) for each in readings]


class Lookup:
    """The terms that may replace one range of the text."""

    def __init__(self, spot: Spot, start: int, end: int, terms: Iterable[Term]) -> None:
        self.start, self.end = start, end
        self._spot = spot
        self._written = spot.document.text.content[start:end]
        self._terms = list(terms)

    def offered(self) -> Iterator[Term]:
        if self.start <= self._spot.offset <= self.end and "\n" not in self._written:
            usable = (term for term in self._terms if term.is_offered and label(term) and label(term).isprintable())
            yield from filter(self._fits, usable)

    def named(self) -> list[Term]:
        """The terms that are written here."""
        written = self._written.strip()
        return [term for term in self._terms if label(term) == written] if written else []

    def explained(self) -> Term | None:
        """The term that is written here, if there is more to say about it than its name."""
        return next((term for term in self.named() if term.documentation or term.detail or term.target), None)

    @property
    def typed(self) -> str:
        """The part of the range that lies before the cursor."""
        return self._written[: self._spot.offset - self.start]

    def edit(self, term: Term) -> tuple[int, int, str]:
        """The range to replace, and the text that writes the term there."""
        raise NotImplementedError

    def _fits(self, term: Term) -> bool:
        raise NotImplementedError


class _FragmentLookup(Lookup):
    def __init__(self, spot: Spot, fragment: Fragment) -> None:
        super().__init__(spot, fragment.start, fragment.end, fragment.terms)
        # Neovim keeps whatever follows the cursor, so a quote can be closed only from the end of the value.
        is_last = not spot.document.text.content[self.end : spot.end].strip()
        self._closing = fragment.closing + (spot.style if is_last and _lacks_closing_quote(spot) else "")

    def edit(self, term: Term) -> tuple[int, int, str]:
        return self.start, self.end, term.value + self._closing

    def _fits(self, term: Term) -> bool:
        """Nothing that would end the text around it."""
        return not re.search(r"""["'\\]""" if self._spot.style else r"[\s():]", term.value)


class _WholeLookup(Lookup):
    """For a whole key or value."""

    def __init__(self, spot: Spot, guide: Guide, schema: Subschema) -> None:
        self._guide, self._schema = guide, schema
        self._owner = schema.at(spot.route[:-1])
        self._own = schema.at(spot.route)
        super().__init__(spot, spot.start, spot.end, self._keys(spot) if spot.role == "key" else self._values(spot))
        may_repeat = spot.role == "value" and not (spot.route and isinstance(spot.route[-1], int))
        self._present = set() if may_repeat else {each for each in spot.siblings if isinstance(each, str)}

    def explained(self) -> Term | None:
        """A value with nothing to say of its own is explained by its key, and an item by the key of its list."""
        route = self._spot.route
        while route and isinstance(route[-1], int):
            route = route[:-1]
        if (term := super().explained()) or not (route and self._written):
            return term
        keys = self._keys(self._spot._replace(role="key", route=route))
        term = next((each for each in keys if each.value == route[-1]), None)
        term = term or _key_term(self._schema.at(route[:-1]), str(route[-1]))
        return term if term.documentation or term.target else None

    def edit(self, term: Term) -> tuple[int, int, str]:
        types = self._owner.at((term.value,)).types if self._spot.role == "key" else []
        opens_block = bool({"object", "array"} & set(types)) and "string" not in types
        return self.start, *self._spot.written(term.value, opens_block=opens_block)

    def _fits(self, term: Term) -> bool:
        if term.value in self._present or (self._spot.style and not isinstance(term.value, str)):
            return False
        # A file's name may be one that the format does not allow.
        return term.kind not in ("file", "folder") or self._own.allows(term.value)

    def _keys(self, spot: Spot) -> Iterable[Term]:
        if (terms := self._guide.keys(spot)) is not None:
            return terms
        owner = self._schema.at(spot.route[:-1])
        keys = (key for key in owner.allowed_keys() if (*spot.route[:-1], key) not in self._guide.lacking_keys)
        return [_key_term(owner, key) for key in keys]

    def _values(self, spot: Spot) -> Iterable[Term]:
        terms = () if self._own.is_list else self._guide.values(spot)
        return [Term(value, "value") for value in self._own.values()] if terms is None else terms


def _lacks_closing_quote(spot: Spot) -> bool:
    return spot.role == "value" and not spot.is_closed and "\n" not in spot.text


def _key_term(owner: Subschema, key: str) -> Term:
    schema = owner.at((key,))
    types = [each for each in schema.types if each != "null"]
    # A longer list is of what a host converts, not of what an author means.
    facts = [" or ".join(types) if len(types) <= 2 else "", "required" if key in owner.required else ""]
    return Term(key, "key", ", ".join(filter(None, facts)), about_schema(schema))


def _ignored_rule(spot: Spot) -> Fragment | None:
    content = spot.document.text.content
    for comment in _IGNORED_RULES.finditer(content, spot.start, spot.end):
        if comment.start(1) <= spot.offset <= comment.end(1):
            word = next(each for each in _RULE_ID.finditer(content, *comment.span(1)) if each.end() >= spot.offset)
            others = set(comment[1].replace(",", " ").split()) - {word[0]} | never_hidden()
            terms = [
                Term(rule.id, "rule", rule.summary, explain_rule(rule.id), is_offered=rule.id not in others)
                for rule in catalogue.all_rules().values()
            ]
            return Fragment(*word.span(), terms, "" if comment[2] or word.end() < comment.end(1) else "]")
    return None
