"""Calls to the tools that the user has named, and to no others."""

from collections.abc import Iterator

from seraph_conformance.amadeus_mcp.judging import DoesNotApply, Judge, NotChecked
from seraph_conformance.amadeus_mcp.options import CALLS, PREFIX
from seraph_conformance.amadeus_mcp.results import ToolResult, result_error
from seraph_conformance.amadeus_mcp.schemas import CannotCompare, misfit
from seraph_conformance.amadeus_mcp.visit import CallRecord, Step, Visit
from seraph_conformance.core import Group, HarnessError
from seraph_conformance.mcp.client import Json

calls = Group("calls", needs=[CALLS])


def calls_to(judge: Judge, visit: Visit) -> list[CallRecord]:
    judge.tools_of(visit)
    if not visit.calls:
        raise DoesNotApply(f"got no call from {PREFIX}-call")
    return visit.calls


def calls_not_made(judge: Judge) -> Iterator[str]:
    for visit in judge.visits:
        yield from visit.unfit_calls
    names = [tool["name"] for visit in judge.visits for tool in visit.tools]
    listed = [visit for visit in judge.visits if visit.listing.value is not None]
    if len(listed) == len(judge.target.servers):
        for call in judge.target.calls:
            if call.tool not in names:
                yield f"No server has the tool `{call.tool}`. The tools are: {', '.join(names) or 'none'}."


def is_refusal(judge: Judge, step: Step[Json]) -> bool:
    return judge.was_refused(step) or ToolResult.of(step.value or {}).is_error


@calls.must("MCPS-16", "Each call that you name succeeds, with a well-formed result.", basis="MCP, Tools")
def test_calls_succeed(mcp_judge: Judge) -> None:
    if reasons := list(calls_not_made(mcp_judge)):
        raise HarnessError(f"{PREFIX}-call: " + "\n".join(reasons))

    def check(visit: Visit) -> None:
        for call, _, step in calls_to(mcp_judge, visit):
            result = mcp_judge.value_of(step) or {}
            error = result_error(result)
            assert error is None, f"the result of `{call.tool}` {error}."
            outcome, advice = ToolResult.of(result), mcp_judge.target.made_up_advice(visit.server)
            assert not outcome.is_error, f"`{call.tool}` reported an error: {outcome.text}{advice}"

    mcp_judge.each_server(check)


@calls.must("MCPS-17", "A tool with an `outputSchema` returns `structuredContent` that fits it.", basis="MCP, Tools")
def test_structured_content(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        typed = [record for record in calls_to(mcp_judge, visit) if record.tool.get("outputSchema") is not None]
        if not typed:
            raise DoesNotApply("has no `outputSchema` for the tools that were called")
        for call, tool, step in typed:
            if step.value is None or (result := ToolResult.of(step.value)).is_error:
                raise NotChecked("failed a call: see MCPS-16")
            mcp_judge.show(step)
            assert result.structured is not None, f"the result of `{call.tool}` has no `structuredContent`."
            try:
                error = misfit(tool["outputSchema"], result.structured)
            except CannotCompare as reason:
                raise NotChecked(f"has a result that cannot be compared, since {reason}") from None
            assert error is None, f"the result of `{call.tool}` does not fit its `outputSchema`: {error}."

    mcp_judge.each_server(check)


def require_a_success(judge: Judge, visit: Visit) -> None:
    """A refusal says nothing of a server that refuses everything."""
    if all(step.value is None or ToolResult.of(step.value).is_error for _, _, step in calls_to(judge, visit)):
        raise NotChecked("completed no call: see MCPS-16")


@calls.should("MCPS-18", "A call to a tool that does not exist is answered with an error.", basis="MCP, Tools")
def test_unknown_tool(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        require_a_success(mcp_judge, visit)
        assert is_refusal(mcp_judge, visit.unknown_tool), "a call to a tool that it does not have succeeded."

    mcp_judge.each_server(check)


@calls.should(
    "MCPS-19",
    "A call without the tool's required arguments is answered with an error.",
    basis="MCP, Tools; a model does leave arguments out",
)
def test_missing_arguments(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        require_a_success(mcp_judge, visit)
        if not visit.incomplete_calls:
            raise DoesNotApply("requires no argument for the tools that were called")
        for call, _, step in visit.incomplete_calls:
            assert is_refusal(mcp_judge, step), f"`{call.tool}` succeeded without its required arguments."

    mcp_judge.each_server(check)
