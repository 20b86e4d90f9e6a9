"""JSON-RPC, and the requests that every server must answer."""

from seraph_conformance.amadeus_mcp.judging import Judge
from seraph_conformance.amadeus_mcp.session import WireRule
from seraph_conformance.amadeus_mcp.visit import Visit
from seraph_conformance.core import Group

messages = Group("messages")


@messages.must(
    "MCPS-06",
    "Each line on stdout, and each message in an HTTP answer, is one well-formed JSON-RPC 2.0 message in UTF-8.",
    basis="MCP, Transports",
)
def test_only_messages(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        violations = (session.violations.get(WireRule.WELL_FORMED) for session in visit.sessions)
        output = next((violation.output for violation in violations if violation), "")
        is_stray = not visit.server.is_remote and not (output.startswith("{") and '"jsonrpc"' in output)
        advice = "stdout is for messages alone: print anything else to stderr." if is_stray else ""
        mcp_judge.assert_kept(visit, WireRule.WELL_FORMED, advice)

    mcp_judge.each_server(check)


@messages.must(
    "MCPS-07",
    "A response answers one open request, and has its id unchanged. A notification gets none.",
    basis="MCP, Messages",
)
def test_responses_match_requests(mcp_judge: Judge) -> None:
    mcp_judge.each_server(lambda visit: mcp_judge.assert_kept(visit, WireRule.ANSWERS_A_REQUEST))


@messages.must("MCPS-08", "`ping` is answered promptly, with an empty object.", basis="MCP, Ping")
def test_ping(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        result = mcp_judge.value_of(visit.ping)
        assert isinstance(result, dict), "the result of `ping` is not an object. Answer with `{}`."
        assert result.keys() <= {"_meta", "resultType"}, "the result of `ping` is not empty. Answer with `{}`."

    mcp_judge.each_server(check)


@messages.must(
    "MCPS-09",
    "The server outlives an unknown notification, and answers an unknown method, whose id is a string, with an error.",
    basis="JSON-RPC 2.0; clients ask for resources and prompts too",
)
def test_unknown_method(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        assert mcp_judge.was_refused(visit.unknown_method), "an unknown method got a result. Answer with error -32601."

    mcp_judge.each_server(check)
