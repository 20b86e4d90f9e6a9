"""Reading a manifest, and the view of it that the rules get: its well-formed parts."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.diagnostics.reported import ReportedErrors
from seraph_validator.core.files import join, kind
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, MAX_MANIFEST_BYTES
from seraph_validator.dialects.amadeus.model.structure import is_recognisable, is_seen_upstream, manifest_schema_errors
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator

    from seraph_validator.core.context import Context
    from seraph_validator.core.parsing.document import Document
    from seraph_validator.core.schema.model import SchemaError
    from seraph_validator.dialects.amadeus.model.layout import Layout

_READING_CODES = {
    common.MISSING_FILE.id: "P1.missing_manifest",
    common.UNREADABLE_FILE.id: "P1.missing_manifest",
    common.NOT_UTF8.id: "P1.invalid_json",
    common.JSON_SYNTAX.id: "P1.invalid_json",
}
# The schema checks the other keys of these objects only once it knows this one.
_SHAPE_KEYS = {"mcp_server": "transport", "voice_backend": "role"}
_MOST_STRAYS = 10


class Manifest:
    """What the rules judge. A malformed value has been reported already, and reads as absent."""

    def __init__(self, context: Context, layout: Layout, document: Document) -> None:
        self.context = context
        self.layout = layout
        self.document = document
        self.at = document.at
        self.report = context.report
        self.reported = ReportedErrors()
        self.fits_schema = True
        self._unknown_keys: dict[Route, list[str]] = {}

    def get(self, *route: Hashable, default: Any = None) -> Any:
        """The value at `route`, without its malformed parts. A malformed item of a list is None."""
        value = self.document.value
        for step in route:
            if not _has(value, step):
                return default
            value = value[step]
        return default if self.reported.at_or_above(*route) else self._pruned(value, route)

    def has_reported_error(self, *route: Hashable) -> bool:
        """Whether a mistake that was reported already may be why something is absent at or below `route`."""
        if self.reported.touches(*route):
            return True
        present = next(depth for depth in range(len(route), -1, -1) if self.document.node(*route[:depth]))
        absent, undeclared_keys = [str(step) for step in route[present:]], self._unknown_keys.get(route[:present])
        if not absent or not undeclared_keys:
            return False
        from seraph_validator.core.spelling import Vocabulary

        # The absent key may be misspelt, or written too far out.
        return any(map(Vocabulary(absent).nearest, undeclared_keys[:_MOST_STRAYS]))

    def contributions(self, kind: str) -> Iterator[tuple[Route, dict[str, Any]]]:
        for index, item in enumerate(self.get("contributes", kind, default=())):
            if item and (kind not in _SHAPE_KEYS or _SHAPE_KEYS[kind] in item):
                yield ("contributes", kind, index), item

    def settings(self) -> dict[str, dict[str, Any]]:
        """The settings whose type is known."""
        return {key: field for key, field in self.get("config", default={}).items() if "type" in field}

    def runtime(self, key: str) -> Any:
        return self.get("runtime", key) if self.get("runtime", "kind") else None

    def mark_reported(self, route: Route, *, unknown_key: bool = False) -> None:
        self.reported.mark(route)
        if unknown_key:
            self._unknown_keys.setdefault(route[:-1], []).append(str(route[-1]))

    def _pruned(self, value: Any, route: Route) -> Any:
        if not self.reported.below(*route):
            return value
        if isinstance(value, list):
            routes = ((*route, index) for index in range(len(value)))
            return [
                None if self.reported.at_or_above(*at) else self._pruned(item, at)
                for at, item in zip(routes, value, strict=True)
            ]
        if isinstance(value, dict):
            kept = (key for key in value if not self.reported.at_or_above(*route, key))
            return {key: self._pruned(value[key], (*route, key)) for key in kept}
        return value


def _has(value: Any, step: Hashable) -> bool:
    if isinstance(value, list):
        return isinstance(step, int) and step < len(value)
    return isinstance(value, dict) and step in value


def read_manifest(context: Context, layout: Layout) -> Manifest | None:
    """Report what is wrong with the file and its structure. None if there is nothing more to judge."""
    document = _parse(context, layout)
    if document is None:
        return None
    manifest = Manifest(context, layout, document)
    found = manifest_schema_errors(document, reference=context.options.reference)
    manifest.fits_schema = not found
    if found and not context.options.reference:
        from seraph_validator.dialects.amadeus.model.variants import blame_variants

        found = blame_variants(document, found)
    for error in found:
        _report_schema_error(manifest, error)
    if context.options.reference:
        return manifest
    breached = {error.route for error in found}
    for diagnostic in document.diagnostics:
        route = diagnostic.place.route or ()
        if diagnostic.rule is common.REPEATED_KEY or route not in breached:
            context.report(diagnostic)
        if diagnostic.rule is common.NON_FINITE_NUMBER:
            manifest.mark_reported(route)
    return manifest if is_recognisable(document.value) else None


def _parse(context: Context, layout: Layout) -> Document | None:
    name = layout.manifest
    if (size := context.files.size(name)) > MAX_MANIFEST_BYTES and not os.path.isdir(join(context.root, name)):
        message = f"the manifest has {size:,} bytes, and the limit is {MAX_MANIFEST_BYTES:,} (256 KiB)"
        hint = "move long texts and data into files of their own"
        context.report(Diagnostic(rules.TOO_LARGE, Place(name), message, hint, upstream="P1.manifest_too_large"))
        return None
    try:
        text = context.text(name)
        if text.has_byte_order_mark:
            context.report(text.byte_order_mark("a Host cannot read it as JSON").with_upstream("P1.invalid_json"))
            if context.options.reference:
                return None
        document = read_json(text)
    except ReadError as error:
        diagnostic = error.diagnostic
        if diagnostic.rule is common.MISSING_FILE and kind(context.files, name) == "link":
            diagnostic = diagnostic._replace(message=f"{quote(name)} is a link to a file that does not exist")
        context.report(diagnostic.with_upstream(_READING_CODES.get(diagnostic.rule.id)))
        return None
    if kind(context.files, name) == "link":
        message = f"{quote(MANIFEST)} is a link, which a Host refuses"
        context.report(Diagnostic(rules.LINK_IN_PACKAGE, Place(name), message, "put the file itself in the package"))
    return document


def _report_schema_error(manifest: Manifest, error: SchemaError) -> None:
    from seraph_validator.dialects.amadeus.model.schema_messages import reworded

    diagnostic, route = reworded(error, manifest.document), error.route
    is_unknown_key = error.keyword == "additionalProperties"
    is_about_key = is_unknown_key or (
        error.keyword == "pattern" and diagnostic.place == manifest.document.key_at(*route)
    )
    # The reference validator points at the object that holds a bad key.
    details = {"route": route[:-1]} if is_about_key else {"route": ("schema",)} if route in ((), ("schema",)) else None
    manifest.context.report(diagnostic.with_upstream("schema" if is_seen_upstream(error) else None, details))
    manifest.mark_reported(route, unknown_key=is_unknown_key)
