"""Reading a manifest: its structure, its version range and the paths that it lists."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.values import as_list, as_mapping
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.package import normalise_manifest, normalise_path
from seraph_validator.dialects.seraph.model.permissions import Permissions
from seraph_validator.dialects.seraph.model.versions import in_range
from seraph_validator.dialects.seraph.reading.source import Source
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES, ContributionType, type_of_folder
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.results import Declare

if TYPE_CHECKING:
    from seraph_validator.core.context import Context

PHASE = "manifest"
RANGE = ("compatibility", "seraph")
_TELLING_KEYS = ("contributes", "compatibility", "display_name", "publisher", "trust")
_COMMON_KEYS = ("id", "version", "kind", "summary", "description", "permissions")
# The names that Seraph's report gives to kinds of schema error.
_ERROR_TYPES = {"required": "missing", "additionalProperties": "extra_forbidden", "enum": "enum"}
_TYPE_ERRORS = {"string": "string_type", "array": "list_type", "object": "model_type", "boolean": "bool_parsing"}


class Listing(NamedTuple):
    """A well-formed path under `contributes`."""

    kind: ContributionType
    path: str
    position: int

    @property
    def route(self) -> Route:
        return ("contributes", self.kind.key, self.position)

    @property
    def details(self) -> dict[str, object]:
        """What Seraph's report needs in order to name and sort an issue."""
        return {"contribution_type": self.kind.key, "reference": self.path, "position": self.position}


class ManifestSource(Source):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__(name)
        self._context = context
        self._value: Any = None
        try:
            self.document = read_yaml(context.text(name))
        except ReadError as error:
            self.refuse(error.diagnostic, PHASE)
        else:
            self._value = _converted(self.document.value) if "!" in self.document.text.content else self.document.value
            self._check_structure()
        self.model = normalise_manifest(self._value)
        self.is_compatible = self._allows(context.options.seraph_version)
        self.listings = self._listings()

    @property
    def is_foreign(self) -> bool:
        """Whether this is some other program's `manifest.yaml`."""
        if self.document.value is None:
            text = self._context.texts.get(self.path)
            return text is not None and "apiVersion:" in text.content and "contributes" not in text.content
        if any(key in self.fields for key in _TELLING_KEYS) or self.model.kind.endswith("-pack"):
            return False
        return any(key not in _COMMON_KEYS for key in self.fields)

    def _check_structure(self) -> None:
        for diagnostic in self.document.diagnostics:
            self.remark(diagnostic)
        found = schema_errors(self.document, "seraph/manifest", self._value)
        inner = [error for error in found if error.route[:1] == ("contributes",) and error.route[1:]]
        for error in found:
            # A rule about the whole of `contributes` cannot be judged while a part of it is wrong.
            if inner and error.route == ("contributes",):
                continue
            details = {"loc": [str(step) for step in error.route], "type": _error_type(error)}
            self.refuse(self._reworded(error), PHASE, details if error.route else None)
            self.mark_meant_key(error)
            if error.keyword == "additionalProperties":
                self._doubt_home(error.route[-1])

    def _doubt_home(self, key: object) -> None:
        """A key at the wrong indentation explains its absence from the right place."""
        if key in ("permissions", "contributes"):
            self.reported.mark((key,))
        elif key in Permissions._fields:
            self.reported.mark(("permissions", key))
        elif key in TYPES:
            self.reported.mark(("contributes", key))

    def _reworded(self, error: SchemaError) -> Diagnostic:
        route, value = error.route, error.value
        if len(route) == 3 and route[0] == "contributes" and isinstance(value, str):
            return self._bad_path(error, TYPES[str(route[1])])
        if route in (("governance",), ("governance", "signature")) and value is None:
            message = "a `verified` package needs `governance`, with `provenance` and a `signature`"
            hint = "write `trust: local`, unless the package is signed and reviewed"
            return Diagnostic(common.MISSING_KEY, self.document.at("trust"), message, hint)
        if route[:1] == ("permissions",) and len(route) < 3 and error.keyword == "type" and value is None:
            key = str(route[1]) if route[1:] else "tools"
            empty, shown = (False, "false") if key == "network" else ((), "an empty list")
            fix = Declare(self.path, ("permissions", key), empty, f"wrote `{key}` as {shown}")
            return error.diagnostic._replace(fix=fix)
        if route == RANGE and isinstance(value, str) and (bare := value.strip(" ^~=v")).replace(".", "").isdigit():
            return error.diagnostic._replace(hint=f'write `">={bare}"` for that version and later ones')
        return error.diagnostic

    def _bad_path(self, error: SchemaError, kind: ContributionType) -> Diagnostic:
        written, diagnostic = error.value, error.diagnostic._replace(rule=rules.CONTRIBUTION_PATH)
        actual = self._context.path_suggestions.respelt(written) or ""
        if actual.startswith(f"{kind.root}/") and "." in actual and actual != normalise_path(written).lstrip("/"):
            return self._context.path_suggestions.missing(self.document, error.route, written)
        home = type_of_folder(written.rpartition("/")[0])
        if ".." in written.split("/") or written.startswith("/") or written[1:3] in (":\\", ":/"):
            message = f"{quote(written)} is not a plain path from the package root"
            return diagnostic._replace(
                message=message, hint=f"put the file under `{kind.root}/`, and list it from there"
            )
        if home and home is not kind:
            return diagnostic._replace(hint=f"list it under `{home.key}`, or move the file to `{kind.root}/`")
        if nearby := self._context.path_suggestions.nearest(f"{kind.root}/{written.rpartition('/')[2]}"):
            return diagnostic._replace(hint=f"did you mean {quote(nearby)}?") if "." in nearby else diagnostic
        return diagnostic

    def _allows(self, version: str) -> bool:
        if not self.loads and self.reported.touches(*RANGE):
            return True
        try:
            return in_range(version, self.model.compatibility)
        except ValueError:
            message = f"{quote(self.model.compatibility)} is not a PEP 440 version range"
            hint = 'write an operator and a version, with commas between clauses: `">=2026.4.11,<2027"`'
            self._refuse_value(Diagnostic(common.INVALID_VALUE, self.document.at(*RANGE), message, hint))
            return True

    def _listings(self) -> list[Listing]:
        listings: dict[tuple[str, str], Listing] = {}
        refused = {entry.place.route for entry in self.diagnostics if entry.upstream}
        for key, paths in as_mapping(as_mapping(self._value).get("contributes")).items():
            for position, written in enumerate(as_list(paths) if key in TYPES else ()):
                if not isinstance(written, str) or ("contributes", key, position) in refused:
                    continue
                listing = Listing(TYPES[key], normalise_path(written), position)
                if listings.setdefault((key, listing.path), listing) is not listing:
                    place, message = self.document.at(*listing.route), f"{quote(listing.path)} is listed twice"
                    self._refuse_value(Diagnostic(rules.CONTRIBUTION_PATH, place, message, "remove this entry"))
        return list(listings.values())

    def _refuse_value(self, diagnostic: Diagnostic) -> None:
        self.refuse(
            diagnostic, PHASE, {"loc": [str(step) for step in diagnostic.place.route or ()], "type": "value_error"}
        )


def _error_type(error: SchemaError) -> str:
    if error.keyword != "type":
        return _ERROR_TYPES.get(error.keyword, "value_error")
    expected = error.schema["type"]
    return _TYPE_ERRORS[expected if isinstance(expected, str) else expected[0]]


def _converted(value: Any) -> Any:
    """Seraph takes `!!binary` UTF-8 for text, and `!!set` for a list."""
    if isinstance(value, dict):
        return {key: _converted(item) for key, item in value.items()}
    if isinstance(value, list | set):
        return [_converted(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if isinstance(value, bytes) and value.decode(errors="replace").encode() == value:
        return value.decode()
    return value
