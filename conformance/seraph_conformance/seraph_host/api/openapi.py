"""The host API as one OpenAPI document, and as a page. `python -m seraph_conformance openapi` prints the document."""

import argparse
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from seraph_conformance.seraph_host.api import tables
from seraph_conformance.seraph_host.api.routes import ROUTES, ApiRoute
from seraph_conformance.seraph_host.checks.features.catalog import FEATURES
from seraph_conformance.seraph_host.models import WIRE_SCHEMAS, ApprovalRequired
from seraph_validator.dialects.seraph.hosting import DEFAULT_SERAPH

Json = dict[str, Any]

DOCUMENT_PATH = "schema/seraph_schema/openapi/seraph-host.json"
PAGE_PATH = "docs/seraph-host-api.md"

_SCHEMAS = "#/components/schemas/"
_QUERIES: dict[str, Json] = {
    "reference": {
        "description": "`manifest.yaml`, or a path that it declares.",
        "required": True,
        "schema": {"type": "string"},
    },
    "limit": {"description": "The most entries to give.", "schema": {"type": "integer", "minimum": 1}},
}
_IN_PATH = {
    "id": "A package's id.",
    "name": "Its name on the host.",
    "approval_id": "As in the paused request's answer.",
}
_PROVED_BY = {route: feature.requirement for feature in FEATURES for route in feature.routes}
_DESCRIPTION = (
    "The routes that seraph-kit's Seraph host suite calls, and the least that each must answer. Further fields are "
    "allowed. Any 2xx is a success. A 4xx whose `detail.type` is `approval_required` is a pause: the client has the "
    "approval granted, and sends the same request again. Any other 4xx is a refusal. The tables `x-seraph-boundaries`, "
    "`x-seraph-tools` and `x-seraph-issue-codes` say what needs approval and what validation reports."
)


def document() -> Json:
    used: list[type[BaseModel]] = [ApprovalRequired]
    used += [model for route in ROUTES for model in (route.body, route.answer) if model]
    _, schemas = models_json_schema([(model, "validation") for model in used], ref_template=_SCHEMAS + "{model}")
    for name, model in WIRE_SCHEMAS.items():
        schemas["$defs"][model.__name__]["x-seraph-kit-schema"] = f"wire/{name}"
    paths: Json = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Seraph host API", "version": DEFAULT_SERAPH, "description": _DESCRIPTION},
        "paths": paths,
        "components": {"schemas": schemas["$defs"]},
        "x-seraph-boundaries": tables.boundaries(),
        "x-seraph-tools": tables.tools(),
        "x-seraph-issue-codes": tables.issue_codes(),
    }


def _operation(route: ApiRoute) -> Json:
    operation: Json = {"operationId": route.name, "summary": route.summary}
    parameters: list[Json] = [
        {"name": name, "in": "path", "description": _IN_PATH[name], "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", route.path)
    ]
    if route.query:
        parameters.append({"name": route.query, "in": "query", **_QUERIES[route.query]})
    if parameters:
        operation["parameters"] = parameters
    if route.body:
        operation["requestBody"] = {"required": True, **_content(route.body)}
    responses: Json = {"2XX": {"description": "Done.", **(_content(route.answer) if route.answer else {})}}
    if route.can_pause:
        pause = {"anyOf": [{"$ref": _SCHEMAS + ApprovalRequired.__name__}, {"title": "Any other refusal"}]}
        description = "Paused for approval if `detail.type` is `approval_required`, and otherwise refused."
        responses["409"] = {"description": description, "content": {"application/json": {"schema": pause}}}
    operation["responses"] = {**responses, "4XX": {"description": "Refused. Nothing has changed."}}
    if route.name in _PROVED_BY:
        operation["x-seraph-kit-requirement"] = _PROVED_BY[route.name]
    return operation


def _content(model: type[BaseModel]) -> Json:
    return {"content": {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}}


def _document_text() -> str:
    return json.dumps(document(), indent=2) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are the kit's own Markdown, and are not escaped."""
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def _page() -> str:
    def code(*names: str | None) -> str:
        return ", ".join(f"`{name}`" for name in names if name)

    def yes(value: bool) -> str:
        return "yes" if value else ""

    schema_of: dict[object, str] = {model: f"wire/{name}" for name, model in WIRE_SCHEMAS.items()}
    routes = [
        [code(each.line), each.summary, code(schema_of.get(each.answer)), _PROVED_BY.get(each.name, "")]
        for each in ROUTES
    ]
    boundaries = [
        [code(row["boundary"]), yes(row["needs_approval"]), yes(row["needs_network"]), code(row["implied_by"])]
        for row in tables.boundaries()
    ]
    blocks = [
        "# The Seraph host API",
        "<!-- Made by `python -m seraph_conformance generate`. Do not edit. -->",
        "This page is for anyone who writes a Seraph host or a client of one. It lists what a host must serve to pass "
        f"[the Seraph suite](seraph-hosts.md), as of Seraph {DEFAULT_SERAPH}. "
        f"[The OpenAPI 3.1 document](../{DOCUMENT_PATH}) adds the shape of every request and answer. "
        "It is in the installed package, and `python -m seraph_conformance openapi` prints it.",
        "## Routes",
        "`seraph-kit schema NAME` prints the schema of an answer. If a route is missing, the requirement in the last "
        "column fails, and the others that need the route are skipped.",
        _table(["Route", "What it does", "Answer", "Fails without it"], routes),
        "## Boundaries",
        "A boundary is a kind of access. A package crosses those that its manifest declares, those of its tools, "
        "`external_mcp` if it has an MCP server, and `secret_management` if it has a password field. It is high-risk "
        "if one of them needs approval, or if it has a contribution of a type in the last column. Installing, updating "
        "and enabling it then pause, except that `secret_management` alone does not pause an enable.",
        _table(["Boundary", "Needs approval", "Needs `permissions.network`", "Implied by"], boundaries),
        "## Tools and their risk",
        "The risk is shown to the operator. Only the boundaries decide on approval. `*` stands for any other name.",
        _table(
            ["Tool", "Risk", "Boundaries"],
            [[code(row["tool"]), row["risk"], code(*row["boundaries"])] for row in tables.tools()],
        ),
        "## Issue codes",
        "Validation gives these as `results[].issues[].code`.",
        _table(["Code", "Meaning"], [[code(row["code"]), row["meaning"]] for row in tables.issue_codes()]),
    ]
    return "\n\n".join(blocks) + "\n"


def generated_files() -> dict[str, str]:
    return {DOCUMENT_PATH: _document_text(), PAGE_PATH: _page()}


def main(argv: Sequence[str]) -> int:
    description = "Print the Seraph host API as an OpenAPI 3.1 document."
    argparse.ArgumentParser(prog="python -m seraph_conformance openapi", description=description).parse_args(argv)
    print(_document_text(), end="")
    return 0
