"""An adapter package: one Python program, its descriptor and its evals.

The diagnostics come in the order of Seraph's checks, since its script reports only the first.
"""

import hashlib
import json
from collections.abc import Generator, Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import kind, walk
from seraph_validator.core.limits import KIB
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.values import Fields, as_mapping
from seraph_validator.core.wording import counted, quote, size, subject
from seraph_validator.dialects.seraph.checks.links import tool_folder_of
from seraph_validator.dialects.seraph.format2 import folder
from seraph_validator.dialects.seraph.format2.adapter_schemas import check_schema, check_value, compact
from seraph_validator.dialects.seraph.format2.manifest import PackSource
from seraph_validator.dialects.seraph.format2.model import DESCRIPTOR, PROGRAM
from seraph_validator.dialects.seraph.format2.strict_json import read_strict_json, unsafe_file
from seraph_validator.dialects.seraph.rules import format2 as rules
from seraph_validator.dialects.seraph.rules.packages import FORBIDDEN_FILE

SCHEMA = "seraph/adapter"
LARGEST_PROGRAM = 32 * KIB
_LARGEST_DESCRIPTOR, _LARGEST_EVAL, _LARGEST_PACKAGE, _MOST_FILES, _MOST_EVALS = 32 * KIB, 96 * KIB, 512 * KIB, 32, 3
_SIDES = ("input", "output")
_LONGEST_TEXTS = {"display_name": 128, "summary": 512}
_CHECKED_LATER = ("code_sha256", "input_schema", "input_schema_sha256", "output_schema", "output_schema_sha256")
_CLOSED, _ID, _FIXED, _INTEGER, _TEXT = _DESCRIPTOR_CODES = (
    "adapter_descriptor_closed_schema_required",
    "adapter_id_invalid",
    "adapter_fixed_contract_mismatch",
    "adapter_resource_integer_required",
    "adapter_display_text_invalid",
)
_AUTHORITY: dict[Route, object] = {
    ("authority", "tools"): ["isolated_json_adapter"],
    ("authority", "filesystem"): ["workspace_read", "workspace_write"],
    ("authority", "network"): False,
    ("authority", "secrets"): [],
    ("authority", "approval"): "always",
    ("resources", "inference_priority"): "interactive_chat",
    ("resources", "max_inference_cost_microusd"): 0,
    ("resources", "max_runtime_seconds"): 10,
    ("resources", "max_artifact_bytes"): 65536,
    ("data_policy", "classes"): ["internal"],
    ("data_policy", "egress"): [],
    ("policy_overlays",): [],
    ("dependencies",): [],
}


def check_adapter(package: PackSource) -> Iterator[Diagnostic]:
    document, misnamed = None, _misnamed_descriptor(package)
    if misnamed:
        yield misnamed
    elif (yield from _check_file(package, DESCRIPTOR, _LARGEST_DESCRIPTOR)):
        document, found = read_strict_json(package.context, DESCRIPTOR)
        yield from found
    found = _check_descriptor(package, document) if document else []
    yield from found
    is_named = not any(each.upstream in (_CLOSED, _ID) or each.place.route == ("capability_id",) for each in found)
    if not misnamed:
        yield from _check_identity(package, document.value["capability_id"] if document and is_named else None)
    yield from _check_fixed(package, _AUTHORITY, "adapter_authority_not_closed")
    schemas: dict[str, Fields] = {}
    for side in _SIDES:
        if document and (key := f"{side}_schema") in as_mapping(document.value):
            yield from (found := list(check_schema(document, key)))
            if not found:
                schemas[side] = document.value[key]
                yield from _check_digest(document, f"{key}_sha256", compact(schemas[side]), f"`{key}`", "schema")
    if (yield from _check_file(package, PROGRAM, LARGEST_PROGRAM)):
        yield from _check_program(package, document)
    yield from _check_members(package)
    yield from _check_evals(package, schemas)


def _misnamed_descriptor(package: PackSource) -> Diagnostic | None:
    listed = package.names("contributes", "adapters")
    if len(listed) != 1 or listed[0][1] == DESCRIPTOR or kind(package.context.files, DESCRIPTOR):
        return None
    message, hint = f"Seraph reads only `{DESCRIPTOR}`, whatever is listed", "give the file that name, and list it"
    return Diagnostic(rules.ADAPTER_CONTRACT, package.at(*listed[0][0]), message, hint, upstream=folder.PHASE)


def _check_file(package: PackSource, name: str, largest: int) -> Generator[Diagnostic, None, bool]:
    """Returns whether the file can be read."""
    files, code = package.context.files, "adapter_member_unsafe"
    if folder.is_irregular(files, name) or kind(files, name) == "folder":
        message = f"{quote(name)} is not a regular file"
        yield Diagnostic(FORBIDDEN_FILE, Place(name), message, "put a regular file in its place", upstream=code)
        return False
    if kind(files, name) is None:
        listed = {path: route for route, path in package.names("contributes", "adapters")}
        place = package.at(*listed.get(name, ("contributes", "adapters")))
        message = f"{quote(name)} does not exist, and every adapter package needs it"
        yield Diagnostic(common.MISSING_FILE, place, message, "create it, by exactly that name", upstream=folder.PHASE)
        return False
    if diagnostic := unsafe_file(files, name):
        yield diagnostic.with_upstream(code)
    if files.size(name) > largest:
        message = f"{quote(name)} has {files.size(name):,} bytes, and Seraph allows it {size(largest)}"
        yield Diagnostic(rules.ADAPTER_CONTRACT, Place(name), message, "shorten it", upstream=code)
    return files.size(name) <= largest


def _check_descriptor(package: PackSource, document: Document) -> list[Diagnostic]:
    errors = [(error, code) for error in schema_errors(document, SCHEMA) if (code := _code_of(error))]
    found = [error.diagnostic.with_upstream(code) for error, code in errors]
    wrong = {error.route for error, _ in errors}
    sound = {key: value for key, value in as_mapping(document.value).items() if (key,) not in wrong}
    if "adapter_id" in sound and "capability_id" in sound and package.is_sound("id"):
        expected = f"pack.{package.pack.manifest['id']}.{sound['adapter_id']}.v1"
        if sound["capability_id"] != expected:
            message = "`capability_id` does not follow from the package's id and `adapter_id`"
            place, hint = document.at("capability_id"), f"write {quote(expected, 200)}, here and in the manifest"
            found.append(Diagnostic(rules.ADAPTER_CONTRACT, place, message, hint, upstream=_FIXED))
    for key, longest in _LONGEST_TEXTS.items():
        if (length := len(sound.get(key, "").encode())) > longest:
            message = f"`{key}` has {length} bytes in UTF-8, and the limit is {longest}"
            found.append(Diagnostic(common.INVALID_VALUE, document.at(key), message, "shorten it", upstream=_TEXT))
    return sorted(found, key=lambda diagnostic: _DESCRIPTOR_CODES.index(diagnostic.upstream or _CLOSED))


def _code_of(error: SchemaError) -> str | None:
    """None for what a later check judges in full."""
    if not error.route or (len(error.route) == 1 and error.keyword in ("required", "additionalProperties")):
        return _CLOSED
    if error.route[0] in _CHECKED_LATER:
        return None
    if error.route == ("resources", "processes") and error.value is True:
        return _INTEGER
    return _ID if error.route == ("adapter_id",) else _TEXT if error.route[0] in _LONGEST_TEXTS else _FIXED


def _check_identity(package: PackSource, capability: str | None) -> Iterator[Diagnostic]:
    expected: dict[Route, object] = {("contributes", "adapters", 0): DESCRIPTOR}
    if capability:
        expected["contributes", "capabilities"] = [capability]
    return _check_fixed(package, expected, "adapter_capability_identity_mismatch")


def _check_fixed(package: PackSource, fixed: dict[Route, object], code: str) -> Iterator[Diagnostic]:
    for route, expected in fixed.items():
        actual: Any = package.pack.manifest
        for key in route:
            actual = actual[key]
        if actual != expected and package.is_sound(*route):
            written = quote(json.dumps(expected).replace('"', ""), 200)
            order = ", in that order" if isinstance(expected, list) and expected[1:] else ""
            message = f"in an adapter package, {subject(route)} must be exactly {written}{order}"
            hint = "write that: Seraph allows an adapter nothing else, not even less"
            yield Diagnostic(rules.ADAPTER_CONTRACT, package.at(*route), message, hint, upstream=code)


def _check_digest(document: Document, key: str, content: bytes, what: str, code: str) -> Iterator[Diagnostic]:
    """There is no fix: a digest records that somebody meant this content."""
    actual = hashlib.sha256(content).hexdigest()
    stated = as_mapping(document.value).get(key, actual)
    if stated != actual:
        message, hint = f"`{key}` is not the digest of {what}", f"if that is as you intend, write `{actual}`"
        plain = content.replace(b"\r\n", b"\n")
        if stated in (hashlib.sha256(each).hexdigest() for each in (plain, plain.replace(b"\n", b"\r\n"))):
            message += ", whose line ends have been converted"
            hint = f"convert them back, and put `{PROGRAM} -text` in .gitattributes"
        diagnostic = Diagnostic(rules.ADAPTER_DIGEST, document.at(key), message, hint)
        yield diagnostic.with_upstream(f"adapter_{code}_digest_mismatch")


def _check_program(package: PackSource, document: Document | None) -> Iterator[Diagnostic]:
    try:
        package.context.text(PROGRAM)
    except ReadError as error:
        yield error.diagnostic.with_upstream("adapter_code_utf8_required")
        return
    if not (content := package.context.files.read(PROGRAM)):
        diagnostic = Diagnostic(rules.ADAPTER_CONTRACT, Place(PROGRAM), f"`{PROGRAM}` is empty", "write the program")
        yield diagnostic.with_upstream("adapter_code_digest_mismatch")
    elif document:
        yield from _check_digest(document, "code_sha256", content, f"`{PROGRAM}`", "code")


def _check_members(package: PackSource) -> Iterator[Diagnostic]:
    files = package.context.files
    members = {name: found for name, found in walk(files) if found != "folder"}
    for name, found in members.items():
        irregular = Diagnostic(FORBIDDEN_FILE, Place(name), f"{quote(name)} is not a regular file", "remove it")
        if diagnostic := unsafe_file(files, name) if found == "file" else irregular:
            # A tool's folder is reported as a whole.
            yield diagnostic._replace(
                place=Place(tool_folder_of(name) or name), upstream="adapter_package_member_unsafe"
            )
    total = sum(map(files.size, members))
    if len(members) > _MOST_FILES or total > _LARGEST_PACKAGE:
        has = f"{counted(len(members), 'file')} and {total:,} bytes"
        message = f"the package has {has}, and an adapter may have {_MOST_FILES} and {size(_LARGEST_PACKAGE)}"
        hint = "move what Seraph does not need out of the package; hidden files count too"
        yield Diagnostic(rules.ADAPTER_CONTRACT, Place(""), message, hint, upstream="adapter_package_limit")


def _check_evals(package: PackSource, schemas: dict[str, Fields]) -> Iterator[Diagnostic]:
    evals = package.names("contributes", "evals")
    if len(evals) > _MOST_EVALS:
        message, place = (
            f"an adapter may have {_MOST_EVALS} evals, not {len(evals)}",
            package.at("contributes", "evals"),
        )
        yield Diagnostic(rules.ADAPTER_CONTRACT, place, message, "list fewer", upstream="adapter_eval_limit")
    for route, path in evals:
        yield from _check_eval(package, route, path, schemas)


def _check_eval(package: PackSource, route: Route, path: str, schemas: dict[str, Fields]) -> Iterator[Diagnostic]:
    if diagnostic := folder.not_listable(package, route, path):
        code = "adapter_member_unsafe" if diagnostic.rule is common.UNREADABLE_FILE else folder.PHASE
        yield diagnostic.with_upstream("adapter_path_invalid" if {"", "."} & {*path.split("/")} else code)
        return
    if not (yield from _check_file(package, path, _LARGEST_EVAL)):
        return
    document, found = read_strict_json(package.context, path)
    yield from found
    if document and as_mapping(document.value).keys() != {*_SIDES}:
        message, hint = "an eval is one object, with exactly `input` and `output`", "give each example its own file"
        diagnostic = Diagnostic(rules.ADAPTER_CONTRACT, document.at(), message, hint)
        yield diagnostic.with_upstream("adapter_eval_closed_schema_required")
    elif document:
        for side, schema in schemas.items():
            yield from check_value(document, (side,), document.value[side], schema)
