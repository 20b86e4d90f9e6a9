"""Reading the files of an adapter package, which must be plain, small, and in a strict form of JSON."""

from collections.abc import Iterator
from typing import Any

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.wording import quote, subject
from seraph_validator.dialects.seraph.format2.folder import executable, file_status
from seraph_validator.dialects.seraph.rules import format2 as rules
from seraph_validator.dialects.seraph.rules.packages import FORBIDDEN_FILE

_MOST_VALUES, _DEEPEST = 4096, 32
_INVALID, _TOO_LARGE = "adapter_invalid_json", "adapter_json_structure_limit"


def unsafe_file(files: Files, name: str) -> Diagnostic | None:
    if (status := file_status(files, name)) and status.st_nlink > 1:
        message = f"{quote(name)} has a second name (a hard link), which no file of an adapter package may have"
        return Diagnostic(FORBIDDEN_FILE, Place(name), message, "replace it with a copy")
    return executable(files, name)


def read_strict_json(context: Context, name: str) -> tuple[Document | None, list[Diagnostic]]:
    """The document, if Seraph can use it; else why not."""
    try:
        text = context.text(name)
    except ReadError as error:
        return None, [error.diagnostic.with_upstream(_INVALID)]
    if text.has_byte_order_mark:
        return None, [text.byte_order_mark("Seraph cannot read it as JSON").with_upstream(_INVALID)]
    try:
        document = read_json(text)
    except ReadError as error:
        start = error.diagnostic.place.start or 0
        is_deep = error.diagnostic.rule is common.LIMIT_EXCEEDED and text.content[start : start + 1] in "[{"
        return None, [error.diagnostic.with_upstream(_TOO_LARGE if is_deep else _INVALID)]
    found = [each.with_upstream(_INVALID) for each in document.diagnostics if not _is_overflow(document, each)]
    found = found or list(_check_values(document))
    return (None if found else document), found


def _is_overflow(document: Document, diagnostic: Diagnostic) -> bool:
    """`1e999` is sound JSON, and is refused for its exponent."""
    return diagnostic.rule is common.NON_FINITE_NUMBER and document.typed(*diagnostic.place.route or ())[-1].isdigit()


def _check_values(document: Document) -> Iterator[Diagnostic]:
    for count, (route, value) in enumerate(_values(document.value, ()), 1):
        if count > _MOST_VALUES or len(route) > _DEEPEST:
            limit = f"{_MOST_VALUES:,} values" if count > _MOST_VALUES else f"{_DEEPEST} levels"
            message = f"the file has more than the {limit} that Seraph reads"
            yield Diagnostic(rules.ADAPTER_CONTRACT, document.at(*route), message, "shorten it", upstream=_TOO_LARGE)
            return
        if isinstance(value, float):
            message = f"{subject(route)} has a fraction or an exponent, and an adapter's JSON has only integers"
            diagnostic = Diagnostic(common.WRONG_TYPE, document.at(*route), message, "write an integer, or text")
            yield diagnostic.with_upstream("adapter_json_type_unsupported")


def _values(value: Any, route: Route) -> Iterator[tuple[Route, Any]]:
    yield route, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _values(item, (*route, key))
