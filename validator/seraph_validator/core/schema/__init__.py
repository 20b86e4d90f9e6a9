"""Checking a document against one of the published schemas."""

from functools import cache
from itertools import islice
from typing import Any

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import ReadError, Route
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.schema.fast_schema import Test, fast_schema_test
from seraph_validator.core.schema.model import SchemaError, Translate, UndeclaredKey, prepared

_PARSED = object()


def schema_errors(
    document: Document, schema: str, value: Any = _PARSED, translate: Translate | None = None
) -> list[SchemaError]:
    """Every way in which a document breaks the named schema, one for each mistake.

    Past a limit of the package, only the first.
    `value` stands in for the parsed value, where a host converts some forms before it looks.
    """
    value = document.value if value is _PARSED else value
    errors = []
    if not _fast_test(schema, translate)(value):
        from seraph_validator.core.schema.full_schema import validator_for

        errors = list(islice(validator_for(schema, translate).iter_errors(value), limits.SCHEMA_ERRORS.most + 1))
    undeclared_keys: list[UndeclaredKey] = []
    _find_undeclared_keys(value, prepared(schema, translate), (), undeclared_keys)
    if not errors and not undeclared_keys:
        return []
    try:
        document.text.meter.add(limits.SCHEMA_ERRORS, len(errors) + len(undeclared_keys), document.text.name)
    except ReadError:
        errors, undeclared_keys = errors[:1], undeclared_keys[:1]
    from seraph_validator.core.schema.key_errors import explain

    return explain(document, prepared(schema, translate), errors, undeclared_keys)


@cache
def _fast_test(schema: str, translate: Translate | None) -> Test:
    return fast_schema_test(prepared(schema, translate))


def _find_undeclared_keys(value: Any, schema: Any, route: Route, undeclared_keys: list[UndeclaredKey]) -> None:
    if not isinstance(schema, dict):
        return
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            if type(item) in (dict, list):
                _find_undeclared_keys(item, schema["items"], (*route, index), undeclared_keys)
    elif isinstance(value, dict):
        declared, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        for key, item in value.items():
            if declared and others is True and key not in declared:
                undeclared_keys.append(UndeclaredKey((*route, key), value, schema))
            elif type(item) in (dict, list):
                _find_undeclared_keys(item, declared.get(key, others), (*route, key), undeclared_keys)
    if "properties" not in schema:
        for part in schema.get("allOf", ()):
            _find_undeclared_keys(value, part, route, undeclared_keys)
