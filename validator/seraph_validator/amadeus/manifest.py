"""Reading a manifest, and the view of it that the rules get: its well-formed parts."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from seraph_validator.amadeus.protocol import MANIFEST, MAX_MANIFEST_BYTES
from seraph_validator.amadeus.structure import is_recognisable, is_seen_upstream, structural_breaches
from seraph_validator.engine.files import join, kind
from seraph_validator.engine.json_reader import read_json
from seraph_validator.engine.problems import Fault, Place, Route
from seraph_validator.engine.wording import quote
from seraph_validator.rules import amadeus as rules
from seraph_validator.rules import common

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator

    from seraph_validator.amadeus.layout import Layout
    from seraph_validator.engine.check import Check
    from seraph_validator.engine.document import Document
    from seraph_validator.engine.structure import Breach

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

    def __init__(self, check: Check, layout: Layout, document: Document) -> None:
        self.check = check
        self.layout = layout
        self.document = document
        self.at = document.at
        self.report = check.report
        self._malformed: set[Route] = set()
        self._above_malformed: set[Route] = set()
        self._unknown_keys: dict[Route, list[str]] = {}

    def get(self, *route: Hashable, default: Any = None) -> Any:
        """The value at `route`, without its malformed parts. A malformed item of a list is None."""
        value = self.document.value
        for depth, step in enumerate(route):
            if route[:depth] in self._malformed or not _has(value, step):
                return default
            value = value[step]
        return default if route in self._malformed else self._pruned(value, route)

    def is_in_doubt(self, *route: Hashable) -> bool:
        """Whether a mistake that was reported already may be why something is absent at or below `route`."""
        if route in self._above_malformed or any(route[:depth] in self._malformed for depth in range(len(route) + 1)):
            return True
        present = next(depth for depth in range(len(route), -1, -1) if self.document.node(*route[:depth]))
        absent, strays = [str(step) for step in route[present:]], self._unknown_keys.get(route[:present])
        if not absent or not strays:
            return False
        from seraph_validator.engine.spelling import Vocabulary

        # The absent key may be misspelt, or written too far out.
        return any(map(Vocabulary(absent).nearest, strays[:_MOST_STRAYS]))

    def contributions(self, kind: str) -> Iterator[tuple[Route, dict[str, Any]]]:
        for index, item in enumerate(self.get("contributes", kind, default=())):
            if item and (kind not in _SHAPE_KEYS or _SHAPE_KEYS[kind] in item):
                yield ("contributes", kind, index), item

    def settings(self) -> dict[str, dict[str, Any]]:
        """The settings whose type is known."""
        return {key: field for key, field in self.get("config", default={}).items() if "type" in field}

    def runtime(self, key: str) -> Any:
        return self.get("runtime", key) if self.get("runtime", "kind") else None

    def set_aside(self, route: Route, *, unknown_key: bool = False) -> None:
        self._malformed.add(route)
        self._above_malformed.update(route[:depth] for depth in range(len(route)))
        if unknown_key:
            self._unknown_keys.setdefault(route[:-1], []).append(str(route[-1]))

    def _pruned(self, value: Any, route: Route) -> Any:
        if route not in self._above_malformed:
            return value
        if isinstance(value, list):
            routes = ((*route, index) for index in range(len(value)))
            return [
                None if at in self._malformed else self._pruned(item, at)
                for at, item in zip(routes, value, strict=True)
            ]
        if isinstance(value, dict):
            kept = (key for key in value if (*route, key) not in self._malformed)
            return {key: self._pruned(value[key], (*route, key)) for key in kept}
        return value


def _has(value: Any, step: Hashable) -> bool:
    if isinstance(value, list):
        return isinstance(step, int) and step < len(value)
    return isinstance(value, dict) and step in value


def read_manifest(check: Check, layout: Layout) -> Manifest | None:
    """Report what is wrong with the file and its structure. None if there is nothing more to judge."""
    document = _parse(check, layout)
    if document is None:
        return None
    manifest = Manifest(check, layout, document)
    found = structural_breaches(document, reference=check.options.reference)
    if found and not check.options.reference:
        from seraph_validator.amadeus.variants import blame_variants

        found = blame_variants(document, found)
    for breach in found:
        _report_breach(manifest, breach)
    if check.options.reference:
        return manifest
    breached = {breach.route for breach in found}
    for problem in document.problems:
        route = problem.place.route or ()
        if problem.rule is common.REPEATED_KEY or route not in breached:
            check.add(problem)
        if problem.rule is common.NON_FINITE_NUMBER:
            manifest.set_aside(route)
    return manifest if is_recognisable(document.value) else None


def _parse(check: Check, layout: Layout) -> Document | None:
    name = layout.manifest
    if (size := check.files.size(name)) > MAX_MANIFEST_BYTES and not os.path.isdir(join(check.root, name)):
        message = f"the manifest has {size:,} bytes, and the limit is {MAX_MANIFEST_BYTES:,} (256 KiB)"
        hint = "move long texts and data into files of their own"
        check.report(rules.TOO_LARGE, Place(name), message, hint, upstream="P1.manifest_too_large")
        return None
    try:
        text = check.text(name)
        if text.has_byte_order_mark:
            check.add(text.byte_order_mark("a Host cannot read it as JSON"), "P1.invalid_json")
            if check.options.reference:
                return None
        document = read_json(text)
    except Fault as fault:
        problem = fault.problem
        if problem.rule is common.MISSING_FILE and kind(check.files, name) == "link":
            problem = problem._replace(message=f"{quote(name)} is a link to a file that does not exist")
        check.add(problem, _READING_CODES.get(problem.rule.id))
        return None
    if kind(check.files, name) == "link":
        message = f"{quote(MANIFEST)} is a link, which a Host refuses"
        check.report(rules.LINK_IN_PACKAGE, Place(name), message, "put the file itself in the package")
    return document


def _report_breach(manifest: Manifest, breach: Breach) -> None:
    from seraph_validator.amadeus.rewording import reworded

    problem, route = reworded(breach, manifest.document), breach.route
    is_unknown_key = breach.keyword == "additionalProperties"
    is_about_key = is_unknown_key or (breach.keyword == "pattern" and problem.place == manifest.document.key_at(*route))
    # The reference validator points at the object that holds a bad key.
    details = {"route": route[:-1]} if is_about_key else {"route": ("schema",)} if route in ((), ("schema",)) else None
    manifest.check.add(problem, "schema" if is_seen_upstream(breach) else None, details)
    manifest.set_aside(route, unknown_key=is_unknown_key)
