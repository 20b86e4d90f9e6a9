"""Schema errors to one diagnostic for each mistake. Keys are handled here, values in `value_errors`."""

from collections.abc import Iterable, Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.paste_errors import ODD_SPACES
from seraph_validator.core.schema.model import Schema, SchemaError, UndeclaredKey
from seraph_validator.core.schema.value_errors import schema_hint, word_value_error
from seraph_validator.core.spelling import Vocabulary, did_you_mean
from seraph_validator.core.wording import quote, series, subject

# Of several errors on one value, the first of these says the most.
_PRIORITY = {"type": 0, "const": 1, "enum": 1, "minLength": 2, "maxLength": 2, "not": 3}
# What other manifest formats call a key. It is taken for ours only where that one is missing.
_SYNONYMS = {
    "name": ("display_name", "title"),
    "title": ("display_name",),
    "label": ("title",),
    "author": ("publisher",),
    "publisher": ("author",),
}
_WHOLE_OBJECT = ("anyOf", "oneOf", "minProperties")


def explain(
    document: Document, root: Schema, errors: list[Any], undeclared_keys: list[UndeclaredKey]
) -> list[SchemaError]:
    missing: dict[Route, Schema] = {}
    unknown: dict[Route, UndeclaredKey] = {}
    values: dict[tuple[Route, bool], Any] = {}
    for error in _meant_shapes(errors):
        route = tuple(error.absolute_path)
        if error.validator == "required":
            missing |= {(*route, key): error.schema for key in error.validator_value if key not in error.instance}
        elif error.validator == "additionalProperties":
            unknown.setdefault(route, UndeclaredKey(route, error.instance, error.schema))
        else:
            slot = (route, hasattr(error, "is_about_key"))
            values[slot] = min(values.get(slot, error), error, key=lambda e: _PRIORITY.get(e.validator, 9))
    keys = _Keys(document, root, missing, values)
    found = [keys.unknown(undeclared) for undeclared in unknown.values()]
    found += filter(None, (keys.undeclared(each) for each in undeclared_keys if each.route not in unknown))
    found += [keys.missing(route, schema) for route, schema in missing.items()]
    for (route, is_key), error in values.items():
        diagnostic = word_value_error(document, route, error, is_key=is_key)
        found.append(SchemaError(diagnostic, error.validator or "not", route, error.instance, error.schema))
    return sorted(found, key=lambda schema_error: schema_error.diagnostic.place.start or 0)


def _meant_shapes(errors: Iterable[Any]) -> Iterator[Any]:
    """Where a value may take several shapes and its type fits just one, only that shape's errors count."""
    for error in errors:
        branches: dict[int, list[Any]] = {}
        for inner in error.context or ():
            branches.setdefault(inner.relative_schema_path[0], []).append(inner)
        fitting = [found for found in branches.values() if not any(e.validator == "type" and not e.path for e in found)]
        if len(fitting) == 1 and len(branches) > 1 and not hasattr(error, "is_about_key"):
            yield from _meant_shapes(fitting[0])
        else:
            yield error


class _Keys:
    """Words key errors. It takes out of `missing` and `values` whatever a misspelt or misplaced key accounts for."""

    def __init__(
        self, document: Document, root: Schema, missing: dict[Route, Schema], values: dict[tuple[Route, bool], Any]
    ) -> None:
        self._document = document
        self._root = root
        self._missing = missing
        self._values = values
        self._vocabularies: dict[int, Vocabulary] = {}

    def unknown(self, undeclared: UndeclaredKey) -> SchemaError:
        """A key that a closed object refuses."""
        route, key = undeclared.route, undeclared.route[-1]
        self._values.pop((route, True), None)
        vocabulary, fix = self._vocabulary(undeclared.schema), None
        meant = vocabulary.typo_of(str(key))
        if meant and meant not in undeclared.owner:
            fix = self._document.rewrite(route, meant, f"renamed {quote(key)} to {quote(meant)}", key=True)
        meant = meant or next((name for name in _SYNONYMS.get(str(key), ()) if self._lacks(undeclared, name)), None)
        home = None if meant else self._home(undeclared)
        meant = meant or (None if home else vocabulary.nearest(str(key)))
        if home and str(key)[0] in ODD_SPACES:
            hint = "indent it with ordinary spaces: YAML takes no-break and wide spaces as part of the key"
        elif home:
            hint = f"move it under {quote(home)}"
        elif meant is None and len(route) > 1 and key in _declared(self._root):
            hint = "it belongs at the top level: remove its indentation"
        elif meant and meant not in undeclared.owner:
            hint = did_you_mean(key, meant)
            self._account_for((*route[:-1], meant))
        elif meant:
            hint = f"remove it, or merge it into {quote(meant)}"
        else:
            hint = f"remove it; the keys here are {series(vocabulary.words, 'and', most=25)}"
        message = f"unknown key {self._named(route)}"
        diagnostic = Diagnostic(common.UNKNOWN_KEY, self._document.key_at(*route), message, hint, fix)
        return SchemaError(diagnostic, "additionalProperties", route, undeclared.owner[key], undeclared.schema)

    def undeclared(self, undeclared: UndeclaredKey) -> SchemaError | None:
        """A key that an open object ignores. Only a likely misspelling is worth a word."""
        route, key, vocabulary = undeclared.route, undeclared.route[-1], self._vocabulary(undeclared.schema)
        if not isinstance(key, str) or key in vocabulary.words:
            return None
        typo = vocabulary.typo_of(key)
        lacking = [word for word in vocabulary.words if self._lacks(undeclared, word)]
        meant = typo or (Vocabulary(lacking).nearest(key) if lacking else None)
        if meant is None or meant in undeclared.owner:
            return None
        place, hint = self._document.key_at(*route), did_you_mean(key, meant)
        fix = (
            self._document.rewrite(route, meant, f"renamed {quote(key)} to {quote(meant)}", key=True) if typo else None
        )
        if keyword := self._account_for((*route[:-1], meant)):
            diagnostic = Diagnostic(common.UNKNOWN_KEY, place, f"unknown key {self._named(route)}", hint, fix)
            return SchemaError(diagnostic, keyword, (*route[:-1], meant), None, undeclared.schema)
        message = f"the key {self._named(route)} is not one that the host reads, so it is silently ignored"
        diagnostic = Diagnostic(common.MISSPELT_KEY, place, message, hint, fix)
        return SchemaError(diagnostic, "ignoredKey", route, undeclared.owner[key], undeclared.schema)

    def missing(self, route: Route, schema: Schema) -> SchemaError:
        key, where = route[-1], f" from {subject(route[:-1])}" if route[:-1] else ""
        about = schema_hint(schema.get("properties", {}).get(key), "purpose")
        place = self._document.key_at(*route[:-1])
        hint = f"add {quote(key)}: {about}" if about else f"add {quote(key)}"
        diagnostic = Diagnostic(common.MISSING_KEY, place, f"the required key {quote(key)} is missing{where}", hint)
        return SchemaError(diagnostic, "required", route, None, schema)

    def _lacks(self, undeclared: UndeclaredKey, key: str) -> bool:
        return (*undeclared.route[:-1], key) in self._missing

    def _account_for(self, meant: Route) -> str | None:
        """Drop the error that the absence of a key caused, and return its keyword."""
        if self._missing.pop(meant, None) is not None:
            return "required"
        whole = self._values.get((meant[:-1], False))
        if whole is None or whole.validator not in _WHOLE_OBJECT:
            return None
        if whole.validator != "minProperties" and repr(meant[-1]) not in repr(whole.validator_value):
            return None
        return str(self._values.pop((meant[:-1], False)).validator)

    def _home(self, undeclared: UndeclaredKey) -> str | None:
        """The neighbour under which a key belongs, when it was not indented far enough."""
        parent, key = undeclared.route[:-1], str(undeclared.route[-1]).lstrip(ODD_SPACES)
        homes = [name for name, inner in undeclared.schema.get("properties", {}).items() if key in _declared(inner)]
        if len(homes) != 1:
            return None
        home: str = homes[0]
        self._missing.pop((*parent, home), None)
        self._account_for((*parent, home, key))
        if undeclared.owner.get(home) is None:
            self._values.pop(((*parent, home), False), None)
        return home

    def _named(self, route: Route) -> str:
        place = self._document.key_at(*route)
        key = route[-1] if isinstance(route[-1], str) else self._document.text.content[place.start : place.end]
        return quote(key) + (f" in {subject(route[:-1])}" if route[:-1] else "")

    def _vocabulary(self, schema: Schema) -> Vocabulary:
        if id(schema) not in self._vocabularies:
            self._vocabularies[id(schema)] = Vocabulary(_declared(schema))
        return self._vocabularies[id(schema)]


def _declared(schema: Any) -> list[str]:
    """The keys that a schema names, in any of its branches."""
    if not isinstance(schema, dict):
        return []
    branches = [*schema.get("allOf", ()), *schema.get("anyOf", ()), schema.get("then"), schema.get("else")]
    return [*schema.get("properties", ()), *(key for branch in branches for key in _declared(branch))]
