"""Tools that Seraph does not have, or does not always have."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import names_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.names import COMMAS, WORKFLOW_TOOL_PREFIX, run_together
from seraph_validator.dialects.seraph.model.permissions import tool_needs, tools_used
from seraph_validator.dialects.seraph.releases.tools import BOUNDARIES, MCP_PREFIX, TOOLS, canonical_name
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.dialects.seraph.rules.contributions import STEP_TOOL

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.core.context import Context
    from seraph_validator.core.diagnostics import Route
    from seraph_validator.dialects.seraph.model.permissions import Grant
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource

MISMATCH_CODE = "permission_mismatch"
_CONDITIONS = {
    "http_request": "an MCP server supplies it, such as Seraph's optional `http-request`",
    "delegate_task": "delegation is switched on, and by default it is off",
}


def check_tools(context: Context, granted: set[Grant], sources: list[ContributionSource]) -> set[str]:
    """Each tool is reported once in a package. Returns their names."""
    reported: set[str] = set()
    has_server = any(source.kind.key == "mcp_servers" for source in sources)
    for source, route, name, is_used in _mentions(sources):
        condition = _CONDITIONS.get(name)
        if name.startswith(MCP_PREFIX) and not has_server:
            condition = "an MCP server supplies it, and this package has none"
        is_unknown = _is_unknown(source, name)
        if (condition or is_unknown) and name not in reported:
            reported.add(name)
            place = source.document.at(*route)
            if condition:
                message = f"the tool {quote(name)} exists only while {condition}"
                context.report(
                    Diagnostic(rules.CONDITIONAL_TOOL, place, message, "tell operators so in the package's description")
                )
            else:
                is_refused = is_used and any(need.grant not in granted for need in tool_needs(name))
                code = MISMATCH_CODE if is_refused else None
                context.report(
                    _unknown_tool(source, place, name, is_refused).with_upstream(code, source.listing.details)
                )
        if is_unknown:
            # Its needs are a guess until the name is settled, so they are not reported besides.
            source.reported.mark(route)
    return reported


@cache
def vocabulary(kind: str) -> Vocabulary:
    """The names of Seraph's tools, or of its boundaries."""
    return Vocabulary(TOOLS if kind == "tool" else sorted(BOUNDARIES))


def _mentions(sources: list[ContributionSource]) -> Iterator[tuple[ContributionSource, Route, str, bool]]:
    """Uses, which need permission, come before what a workflow merely requires, which does not."""
    found = [(source, use, True) for source in sources for use in tools_used(source.kind.key, source.fields)]
    workflows = (source for source in sources if source.kind.key == "workflows")
    found += [(source, use, False) for source in workflows for use in names_at(source.fields, "requires", "tools")]
    for source, (route, name), is_used in found:
        if not source.reported.at_or_above(*route):
            yield source, route, canonical_name(name), is_used


def _is_unknown(source: ContributionSource, name: str) -> bool:
    """Outside a workflow, a workflow's tool is a reference to resolve among all packages."""
    if name.startswith(WORKFLOW_TOOL_PREFIX):
        return source.kind.key == "workflows"
    return name not in TOOLS and not name.startswith(MCP_PREFIX)


def _unknown_tool(source: ContributionSource, place: Place, name: str, is_refused: bool) -> Diagnostic:
    if name.startswith(WORKFLOW_TOOL_PREFIX):
        message = "a workflow cannot call another workflow, so this one is never offered"
        return Diagnostic(STEP_TOOL, place, message, "copy that workflow's steps here")
    otherwise = "correct the name, unless an MCP server supplies the tool"
    if is_refused:
        otherwise += ": then add it to `permissions.tools`, and `unknown` to the boundaries"
    outcome = "cannot include it" if source.kind.key == "toolset_presets" else "is never offered"
    message = f"Seraph has no tool named {quote(name)}, so the {source.kind.label} {outcome}"
    hint = COMMAS if any(each in TOOLS for each in run_together(name)) else vocabulary("tool").hint(name, otherwise)
    return Diagnostic(
        rules.UNKNOWN_TOOL, place, message, "list each name: there are no wildcards" if "*" in name else hint
    )
