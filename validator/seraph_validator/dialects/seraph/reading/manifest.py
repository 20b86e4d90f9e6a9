"""Reading a manifest: its structure, its version range and the paths that it lists."""

from collections.abc import Iterator
from typing import Any

from seraph_validator.core import limits
from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import did_you_mean, proposing
from seraph_validator.core.values import Fields, as_list, as_mapping
from seraph_validator.core.wording import quote, subject
from seraph_validator.dialects.seraph.model.package import normalise_manifest, normalise_path
from seraph_validator.dialects.seraph.model.permissions import Permissions
from seraph_validator.dialects.seraph.model.versions import in_range
from seraph_validator.dialects.seraph.reading.source import Listing, ManifestSource, check_surrogates
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.history import RELEASES
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.options import DEFAULT_SERAPH
from seraph_validator.results import Declare

PHASE = "manifest"
RANGE = ("compatibility", "seraph")
_TELLING_KEYS = ("contributes", "compatibility", "display_name", "publisher", "trust")
_FORMAT_2_KEYS = ("authority", "data_policy")
_COMMON_KEYS = ("id", "version", "kind", "summary", "description", "permissions")
# The names that Seraph's report gives to kinds of schema error.
_ERROR_TYPES = {"required": "missing", "additionalProperties": "extra_forbidden", "enum": "enum"}
_TYPE_ERRORS = {"string": "string_type", "array": "list_type", "object": "model_type", "boolean": "bool_parsing"}


def read_manifest(context: Context, name: str, release: Release) -> ManifestSource:
    return as_format_1(context, parse_manifest(context, name, release))


def parse_manifest(context: Context, name: str, release: Release) -> ManifestSource:
    """Only as far as YAML, which is enough to tell its format."""
    manifest = ManifestSource(name, release)
    try:
        manifest.take(read_yaml(context.text(name, limits.MANIFEST_BYTES)))
    except ReadError as error:
        manifest.refuse(error.diagnostic, PHASE)
    return manifest


def is_format_2(value: object) -> bool:
    return as_mapping(value).get("schema_version") == 2


def is_meant_as_format_2(fields: Fields) -> bool:
    """Other programs have a `schema_version` too, and an author may forget it or put it in quotes."""
    if is_format_2(fields):
        return any(key in fields for key in (*_TELLING_KEYS, *_FORMAT_2_KEYS)) or len(fields) == 1
    return "contributes" in fields and "trust" not in fields and all(key in fields for key in _FORMAT_2_KEYS)


def as_format_1(context: Context, manifest: ManifestSource) -> ManifestSource:
    """Judge a parsed manifest, and give it its model and listings."""
    release, value = manifest.release, converted(manifest.document)
    if manifest.loads:
        _check_structure(context, manifest, value)
    manifest.model = normalise_manifest(value, release)
    manifest.is_compatible = _allows(manifest, context.options.seraph_version or DEFAULT_SERAPH)
    manifest.listings = _listings(manifest, value)
    manifest.is_foreign = not manifest.loads and _is_foreign(context, manifest)
    return manifest


def check_compatibility(manifest: ManifestSource, version: str | None) -> Iterator[Diagnostic]:
    if not manifest.is_compatible:
        yield outside_range(manifest, version or DEFAULT_SERAPH, manifest.model.compatibility)


def outside_range(manifest: ManifestSource, version: str, written: str) -> Diagnostic:
    message = f"Seraph {version} is outside the range {quote(written)}"
    hint = "widen the range, or name the host's version with `--seraph-version`"
    return Diagnostic(rules.INCOMPATIBLE, manifest.document.at(*RANGE), message, hint, upstream="compatibility")


def converted(document: Document) -> Any:
    """The value as Seraph's models see it."""
    return _converted(document.value) if "!" in document.text.content else document.value


def _is_foreign(context: Context, manifest: ManifestSource) -> bool:
    if manifest.document.value is None:
        text = context.texts.get(manifest.path)
        return text is not None and "apiVersion:" in text.content and "contributes" not in text.content
    if any(key in manifest.fields for key in _TELLING_KEYS) or manifest.model.kind.endswith("-pack"):
        return False
    return any(key not in _COMMON_KEYS for key in manifest.fields)


def _check_structure(context: Context, manifest: ManifestSource, value: object) -> None:
    for diagnostic in (*manifest.document.diagnostics, *check_surrogates(manifest.document)):
        manifest.tolerate(diagnostic)
    errors = schema_errors(manifest.document, manifest.release.manifest_schema, value)
    for route in manifest.release.lacks_manifest_keys:
        errors = [error for error in errors if error.route[: len(route)] != route]
        if manifest.document.node(*route):
            _refuse(manifest, _later_key(manifest, route), "extra_forbidden")
    # A rule about the whole of `contributes` cannot be judged while a part of it is wrong.
    if any(error.route[:1] == ("contributes",) and error.route[1:] for error in errors):
        errors = [error for error in errors if error.route != ("contributes",)]
    for error in errors:
        details = {"loc": [str(step) for step in error.route], "type": _error_type(error)}
        manifest.refuse(_diagnostic_for(context, manifest, error), PHASE, details if error.route else None)
        manifest.mark_schema_error(error)
        if error.keyword == "additionalProperties":
            _mark_misplaced_key(manifest, error.route[-1])


def _later_key(manifest: ManifestSource, route: tuple[str, ...]) -> Diagnostic:
    first = next(each.versions[0] for each in RELEASES if route not in each.lacks_manifest_keys)
    message = f"{subject(route)} is an unknown key, since it came with Seraph {first}"
    return Diagnostic(common.UNKNOWN_KEY, manifest.document.key_at(*route), message, "remove it")


def _mark_misplaced_key(manifest: ManifestSource, key: object) -> None:
    """A key at the wrong indentation explains its absence from the right place."""
    if key in ("permissions", "contributes"):
        manifest.reported.mark((key,))
    elif key in Permissions._fields:
        manifest.reported.mark(("permissions", key))
    elif key in manifest.release.types:
        manifest.reported.mark(("contributes", key))


def _diagnostic_for(context: Context, manifest: ManifestSource, error: SchemaError) -> Diagnostic:
    route, value = error.route, error.value
    if len(route) == 3 and route[0] == "contributes" and route[1] in manifest.release.types and isinstance(value, str):
        return _bad_path(context, manifest, error, manifest.release.types[str(route[1])].root)
    if route in (("governance",), ("governance", "signature")) and value is None:
        message = "a `verified` package needs `governance`, with `provenance` and a `signature`"
        hint = "write `trust: local`, unless the package is signed and reviewed"
        return Diagnostic(common.MISSING_KEY, manifest.document.at("trust"), message, hint)
    if route[:1] == ("permissions",) and len(route) < 3 and error.keyword == "type" and value is None:
        key = str(route[1]) if route[1:] else "tools"
        empty, shown = (False, "false") if key == "network" else ((), "an empty list")
        fix = Declare(manifest.path, ("permissions", key), empty, f"wrote `{key}` as {shown}")
        return error.diagnostic._replace(fix=fix)
    if route == RANGE and isinstance(value, str) and (bare := value.strip(" ^~=v")).replace(".", "").isdigit():
        hint = proposing(value, f">={bare}", f'write `">={bare}"` for that version and later ones')
        return error.diagnostic._replace(hint=hint)
    return error.diagnostic


def _bad_path(context: Context, manifest: ManifestSource, error: SchemaError, root: str) -> Diagnostic:
    written, diagnostic = error.value, error.diagnostic._replace(rule=rules.CONTRIBUTION_PATH)
    actual = context.path_suggestions.respelt(written) or ""
    if actual.startswith(f"{root}/") and "." in actual and actual != normalise_path(written).lstrip("/"):
        return context.path_suggestions.missing(manifest.document, error.route, written)
    home = manifest.release.type_of_folder(written.rpartition("/")[0])
    if ".." in written.split("/") or written.startswith("/") or written[1:3] in (":\\", ":/"):
        message = f"{quote(written)} is not a plain path from the package root"
        return diagnostic._replace(message=message, hint=f"put the file under `{root}/`, and list it from there")
    if home and home.root != root:
        return diagnostic._replace(hint=f"list it under `{home.key}`, or move the file to `{root}/`")
    if nearby := context.path_suggestions.nearest(f"{root}/{written.rpartition('/')[2]}"):
        return diagnostic._replace(hint=did_you_mean(written, nearby)) if "." in nearby else diagnostic
    return diagnostic


def _allows(manifest: ManifestSource, version: str) -> bool:
    if not manifest.loads and manifest.reported.touches(*RANGE):
        return True
    try:
        return in_range(version, manifest.model.compatibility)
    except ValueError:
        message = f"{quote(manifest.model.compatibility)} is not a PEP 440 version range"
        hint = 'write an operator and a version, with commas between clauses: `">=2026.4.11,<2027"`'
        _refuse(manifest, Diagnostic(common.INVALID_VALUE, manifest.document.at(*RANGE), message, hint))
        return True


def _listings(manifest: ManifestSource, value: object) -> list[Listing]:
    listings: dict[tuple[str, str], Listing] = {}
    for key, paths in as_mapping(as_mapping(value).get("contributes")).items():
        if key not in manifest.release.types:
            if not manifest.reported.at_or_above("contributes", key):
                place, message = manifest.document.key_at("contributes", key), f"this Seraph has no {quote(key)}"
                _refuse(manifest, Diagnostic(common.UNKNOWN_KEY, place, message, "remove it"), "extra_forbidden")
            continue
        for position, written in enumerate(as_list(paths)):
            if not isinstance(written, str) or manifest.reported.at("contributes", key, position):
                continue
            listing = Listing(key, normalise_path(written), position)
            if listings.setdefault((key, listing.path), listing) is not listing:
                place, message = manifest.document.at(*listing.route), f"{quote(listing.path)} is listed twice"
                _refuse(manifest, Diagnostic(rules.CONTRIBUTION_PATH, place, message, "remove this entry"))
    return list(listings.values())


def _refuse(manifest: ManifestSource, diagnostic: Diagnostic, error_type: str = "value_error") -> None:
    details = {"loc": [str(step) for step in diagnostic.place.route or ()], "type": error_type}
    manifest.refuse(diagnostic, PHASE, details)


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
