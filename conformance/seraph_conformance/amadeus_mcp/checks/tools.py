"""The list of tools, and what it costs in the prompt."""

import re
from collections import Counter

from seraph_conformance.amadeus_mcp.cost import ESTIMATE_NOTE, describe_cost
from seraph_conformance.amadeus_mcp.judging import DoesNotApply, Judge
from seraph_conformance.amadeus_mcp.schemas import schema_error
from seraph_conformance.amadeus_mcp.visit import Visit
from seraph_conformance.core import Group

tools = Group("tools")

_OPTIONAL_FIELDS = {"title": (str, "a string"), "description": (str, "a string"), "annotations": (dict, "an object")}


@tools.must(
    "MCPS-10",
    "A server with tools declares the capability `tools`, and `tools/list` gives all of them, in pages that end.",
    basis="MCP, Tools; Pagination",
)
def test_lists_tools(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        if not (visit.declares_tools or visit.tools):
            raise DoesNotApply("has no tools")
        listed = mcp_judge.value_of(visit.listing) or []
        assert visit.declares_tools, (
            'it has tools, but a client will not ask for them. Put `"tools": {}` in the `capabilities` of `initialize`.'
        )
        mcp_judge.evidence.notes.append(f"`{visit.server.id}`: {describe_cost(listed)}")

    try:
        mcp_judge.each_server(check)
    finally:
        if mcp_judge.evidence.notes:
            mcp_judge.evidence.notes.append(ESTIMATE_NOTE)


@tools.should("MCPS-11", "The server offers at least one tool.", basis="Core §3.6.2: its tools go to Work Providers")
def test_has_a_tool(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        try:
            mcp_judge.tools_of(visit)
        except DoesNotApply:
            raise AssertionError("it offers no tool.") from None

    mcp_judge.each_server(check)


@tools.must(
    "MCPS-12",
    "Each tool has a name of its own. Its `title` and `description` are strings, and its `annotations` an object.",
    basis="MCP, Tools",
)
def test_tool_fields(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        listed = mcp_judge.tools_of(visit)
        [(name, count)] = Counter(tool["name"] for tool in listed).most_common(1)
        assert count == 1, f"{count} tools are named {name!r}."
        for tool in listed:
            for key, (kind, wanted) in _OPTIONAL_FIELDS.items():
                assert isinstance(tool.get(key), kind | None), f"the `{key}` of {tool['name']!r} is not {wanted}."

    mcp_judge.each_server(check)


@tools.must(
    "MCPS-13",
    "Each `inputSchema`, and any `outputSchema`, is a JSON Schema of type `object` whose own references resolve.",
    basis="MCP, Tools",
)
def test_tool_schemas(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        errors = [
            f"the `{key}` of {tool['name']!r} {error}."
            for tool in mcp_judge.tools_of(visit)
            for key in ("inputSchema", "outputSchema")
            if (key == "inputSchema" or tool.get(key) is not None) and (error := schema_error(tool.get(key)))
        ]
        assert not errors, "\n".join(errors)

    mcp_judge.each_server(check)


@tools.should(
    "MCPS-14", "A tool's name is 1 to 128 ASCII letters, digits, `_`, `-` and `.`.", basis="MCP 2025-11-25, Tools"
)
def test_tool_names(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        for tool in mcp_judge.tools_of(visit):
            assert re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", tool["name"]), (
                f"the name {tool['name']!r} is not of that form."
            )

    mcp_judge.each_server(check)


@tools.should("MCPS-15", "Each tool has a description.", basis="A model chooses a tool by its description")
def test_tool_descriptions(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        bare = [
            repr(tool["name"]) for tool in mcp_judge.tools_of(visit) if not str(tool.get("description") or "").strip()
        ]
        assert not bare, f"there is no description for {', '.join(bare)}."

    mcp_judge.each_server(check)
