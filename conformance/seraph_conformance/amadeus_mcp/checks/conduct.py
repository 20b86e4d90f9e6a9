"""Secrets, the package's folder, and the end of a server's process."""

from seraph_conformance.amadeus_mcp.judging import DoesNotApply, Judge, NotChecked
from seraph_conformance.amadeus_mcp.session import WireRule
from seraph_conformance.amadeus_mcp.visit import Visit
from seraph_conformance.amadeus_protocol.settings import SHORTEST_SECRET
from seraph_conformance.core import Group

secrets = Group("secrets")
process = Group("process")


def assert_no_leak(judge: Judge, visit: Visit, rule: WireRule) -> None:
    if not visit.server.setting_keys() & set(judge.target.package.manifest.secret_keys):
        raise DoesNotApply("is given no secret")
    if not any(session.secrets for session in visit.sessions):
        raise NotChecked(f"was given no secret of the {SHORTEST_SECRET} characters that it takes to recognise one")
    judge.assert_kept(visit, rule)


@secrets.must("MCPS-20", "No secret reaches stdout or an HTTP answer, where a model may read it.", basis="Core §9.2")
def test_no_secret_in_messages(mcp_judge: Judge) -> None:
    mcp_judge.each_server(lambda visit: assert_no_leak(mcp_judge, visit, WireRule.NO_SECRET_IN_MESSAGES))


@secrets.should("MCPS-21", "No secret reaches stderr.", basis="Core §9.2")
def test_no_secret_on_stderr(mcp_judge: Judge) -> None:
    mcp_judge.each_server(lambda visit: assert_no_leak(mcp_judge, visit, WireRule.NO_SECRET_ON_STDERR), stdio_only=True)


@process.should("MCPS-22", "When its stdin closes, the server exits promptly with status 0.", basis="MCP, Lifecycle")
def test_exits(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        ending, session = mcp_judge.value_of(visit.exit), visit.exit.session
        assert ending is not None
        assert session is not None
        seconds = mcp_judge.target.short_timeout
        assert ending.status is not None, f"it was still running {seconds:g} s after its stdin was closed."
        assert ending.status == 0, f"it exited with status {ending.status}.\n{session.end_of_stderr}".strip()

    mcp_judge.each_server(check, stdio_only=True)


@process.should("MCPS-23", "The processes that the server started end with it.", basis="MCP, Lifecycle")
def test_leaves_nothing_running(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        ending = mcp_judge.value_of(visit.exit)
        if ending is None or ending.status is None:
            raise NotChecked("did not exit: see MCPS-22")
        assert not ending.left_running, f"it left {', '.join(ending.left_running)} running."

    mcp_judge.each_server(check, stdio_only=True)


@process.should(
    "MCPS-24", "The server leaves its package's folder unchanged, byte-code caches aside.", basis="Core §3.6.2"
)
def test_package_is_read_only(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        changed = visit.package_changes
        assert not changed, f"`{changed[0]}` in the package's folder was written or removed. Use `${{data}}` instead."

    mcp_judge.each_server(check, stdio_only=True)
