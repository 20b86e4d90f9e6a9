"""Reading a manifest, and the view of it that the checks get: its well-formed parts."""

import os
import re
from collections.abc import Hashable, Iterator
from typing import Any

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.diagnostics.reported import ReportedErrors
from seraph_validator.core.files import kind
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.installed import Installed
from seraph_validator.dialects.amadeus.model.kinds import KINDS
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, MAX_MANIFEST_BYTES, SCHEMAS
from seraph_validator.dialects.amadeus.rules import manifests as rules

_READING_CODES = {
    common.MISSING_FILE.id: "P1.missing_manifest",
    common.UNREADABLE_FILE.id: "P1.missing_manifest",
    common.NOT_UTF8.id: "P1.invalid_json",
    common.JSON_SYNTAX.id: "P1.invalid_json",
}
_NEWEST = "amadeus/manifest-v1"
_ECMA_SPACE = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_MOST_UNKNOWN_KEYS = 10


class Manifest:
    """What the checks read. A malformed value has been reported already, and reads as absent."""

    def __init__(self, context: Context, layout: Layout, document: Document) -> None:
        self.context = context
        self.layout = layout
        self.installed = Installed(context.files, layout.directory)
        """Replaced for a project, and for a wheel that pip installs, before any file is checked."""
        self.left_out: dict[str, bool] = {}
        """The files of a project that are needed and will not be packed, each with whether that is an error."""
        self.document = document
        self.at = document.at
        self.reported = ReportedErrors()
        self.fits_schema = True
        self.skills: dict[str, Place] = {}
        """The names of the skills that a Host would load, once they are checked."""
        self.needs_sdk = False
        self._unknown_keys: dict[Route, list[str]] = {}
        self._markdown: dict[str, tuple[Document, str] | ReadError] = {}

    @property
    def import_name(self) -> str:
        """The name of the package's directory, however its path was typed."""
        return self.installed.directory.rpartition("/")[2] or os.path.basename(os.path.abspath(self.context.root))

    def markdown(self, name: str) -> tuple[Document, str]:
        """The front matter and the body of a file, which is parsed at most once. Raises a `ReadError`."""
        from seraph_validator.core.parsing import front_matter
        from seraph_validator.core.parsing.yaml_reader import read_yaml

        if name not in self._markdown:
            try:
                text = self.context.text(name)
                start, end, body = front_matter.locate(text)
                self._markdown[name] = read_yaml(text, start, end), text.content[body:]
            except ReadError as error:
                self._markdown[name] = error
        if isinstance(found := self._markdown[name], ReadError):
            raise found
        return found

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
        return any(map(Vocabulary(absent).nearest, undeclared_keys[:_MOST_UNKNOWN_KEYS]))

    def contributions(self, kind: str) -> Iterator[tuple[Route, dict[str, Any]]]:
        shape_key = KINDS[kind].shape_key
        for index, item in enumerate(self.get("contributes", kind, default=())):
            if item and (not shape_key or shape_key in item):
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


def read_manifest(context: Context, layout: Layout, *, reference: bool) -> Manifest | None:
    """Report what is wrong with the file and its structure. None if there is nothing more to check.

    With `reference` it is read as the reference validator reads it.
    """
    document = _parse(context, layout, reference=reference)
    if document is None:
        return None
    manifest = Manifest(context, layout, document)
    errors = manifest_schema_errors(document, reference=reference)
    manifest.fits_schema = not errors
    if errors and not reference and (name := schema_name(document.value)):
        from seraph_validator.dialects.amadeus.model.schema_messages import merge_shape_errors

        errors = merge_shape_errors(document, name, errors)
    for error in errors:
        diagnostic = _schema_diagnostic(document, error)
        if not reference and _has(document.value, "mcpServers") and not _is_manifest(document.value):
            message = "this is an MCP client's list of servers, not a package's manifest"
            diagnostic = diagnostic._replace(message=message, hint="`seraph-kit new` starts a package for a server")
        context.report(diagnostic)
        manifest.mark_reported(error.route, unknown_key=error.keyword == "additionalProperties")
    routes = {error.route for error in errors}
    for diagnostic in document.diagnostics:
        route = diagnostic.place.route or ()
        if diagnostic.rule is common.REPEATED_KEY or route not in routes:
            context.report(diagnostic)
        if diagnostic.rule is common.NON_FINITE_NUMBER and not reference:
            manifest.mark_reported(route)
    return manifest if reference or _is_manifest(document.value) else None


def _parse(context: Context, layout: Layout, *, reference: bool) -> Document | None:
    name = layout.manifest
    if (size := context.files.size(name)) > MAX_MANIFEST_BYTES and kind(context.files, name) != "folder":
        message = f"the manifest has {size:,} bytes, and the limit is {MAX_MANIFEST_BYTES:,} (256 KiB)"
        hint = "move long texts and data into files of their own"
        context.report(Diagnostic(rules.TOO_LARGE, Place(name), message, hint, upstream="P1.manifest_too_large"))
        return None
    try:
        text = context.text(name)
        if text.has_byte_order_mark:
            context.report(text.byte_order_mark("a Host cannot read it as JSON").with_upstream("P1.invalid_json"))
            if reference:
                return None
        document = read_json(text)
    except ReadError as error:
        diagnostic = error.diagnostic
        if diagnostic.rule is common.MISSING_FILE and kind(context.files, name) == "link":
            message = f"{quote(name)} is a link to a file that does not exist"
            diagnostic = Diagnostic(common.MISSING_FILE, Place(name), message, "create the file, or correct the path")
        context.report(diagnostic.with_upstream(_READING_CODES.get(diagnostic.rule.id)))
        return None
    if kind(context.files, name) == "link" and layout.form != "project":  # whose build copies it
        message = f"{quote(MANIFEST)} is a link, which a Host refuses"
        context.report(Diagnostic(rules.LINK_IN_PACKAGE, Place(name), message, "put the file itself in the package"))
    return document


def _schema_diagnostic(document: Document, error: SchemaError) -> Diagnostic:
    from seraph_validator.dialects.amadeus.model.schema_messages import explain

    diagnostic, route, is_pattern = explain(error, document), error.route, error.keyword == "pattern"
    is_about_key = error.keyword == "additionalProperties" or (
        is_pattern and diagnostic.place == document.key_at(*route)
    )
    # The reference validator points at the object that holds a bad key.
    details = {"route": route[:-1]} if is_about_key else {"route": ("schema",)} if route in ((), ("schema",)) else None
    passes_upstream = is_pattern and re.search(_as_python_reads(error.schema["pattern"]), error.value)
    return diagnostic.with_upstream(None if passes_upstream else "schema", details)


def _as_python_reads(pattern: str) -> str:
    """The reference validator runs its patterns in Python, where `$` and `\\s` mean something else."""
    return pattern.replace(r"$(?!\n)", "$").replace(_ECMA_SPACE, r"\s")


def schema_name(value: object) -> str | None:
    declared = value.get("schema") if isinstance(value, dict) else None
    return SCHEMAS.get(declared) if isinstance(declared, str) else None


def manifest_schema_errors(document: Document, *, reference: bool = False) -> list[SchemaError]:
    """Under `reference`, exactly where the reference validator reports errors."""
    name = schema_name(document.value)
    found = schema_errors(document, name or _NEWEST, translate=_as_python_reads if reference else None)
    if name is None and (reference or not _is_manifest(document.value)):
        # A misspelt `schema` is reported as an unknown key.
        return ([error for error in found if error.route in ((), ("schema",))] or found)[:1]
    if name and not reference and re.search(r"\x85|\\u00(?:85|1[c-fC-F])", document.text.content):
        # White space to Python alone, so the Host refuses what the schema allows.
        routes = {error.route for error in found}
        found += [e for e in schema_errors(document, name, translate=_as_python_reads) if e.route not in routes]
    return found


def _is_manifest(value: object) -> bool:
    """Whether this is a manifest at all. One whose `schema` alone is wrong is still worth checking."""
    return bool(schema_name(value)) or (isinstance(value, dict) and {"contributes", "engines", "runtime"} <= set(value))
