"""Starting or reaching a server, and `initialize`."""

from seraph_conformance.amadeus_mcp.judging import Judge, NotChecked
from seraph_conformance.amadeus_mcp.options import PREFIX
from seraph_conformance.amadeus_mcp.visit import UNKNOWN_VERSION, Visit
from seraph_conformance.amadeus_protocol.wire import as_object
from seraph_conformance.core import Group
from seraph_conformance.mcp.protocol import LATEST_VERSION, VERSIONS, TimedOut

handshake = Group("handshake")


@handshake.must(
    "MCPS-01",
    "The server can be started or reached as the manifest says. It answers `initialize`, and goes on answering.",
    basis="Core §3.6.2; MCP, Lifecycle",
)
def test_starts(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        if not visit.start_failure:
            return
        lines = [visit.start_failure]
        if visit.sessions:
            mcp_judge.evidence.add_source(visit.sessions[0].exchanges)
        if isinstance(visit.restart.error, TimedOut) and not visit.server.is_remote:
            lines.append("See that it reads one message from each line of stdin, and flushes stdout after each answer.")
        if "ModuleNotFoundError" in visit.start_failure:
            lines.append("A Host installs only the `dependencies` in pyproject.toml. List it there.")
            lines.append(
                f"The suite installs none: install it here, or name a Python that has it with {PREFIX}-python."
            )
        raise AssertionError("\n".join(lines) + mcp_judge.target.made_up_advice(visit.server))

    mcp_judge.each_server(check, even_if_broken=True)


@handshake.must(
    "MCPS-02",
    "The result of `initialize` has an object `capabilities`, and a `serverInfo` with a `name` and a `version`.",
    basis="MCP, Lifecycle",
)
def test_greeting(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        mcp_judge.evidence.add_source(lambda: visit.sessions[0].exchanges()[:2])
        capabilities = visit.greeting.get("capabilities")
        assert isinstance(capabilities, dict), "`capabilities` is missing, or is not an object."
        for name in ("tools", "resources", "prompts", "logging", "completions"):
            is_sound = isinstance(capabilities.get(name), dict | None)
            assert is_sound, f"`capabilities.{name}` is not an object. Declare it as `{{}}`, or leave it out."
        for name in ("name", "version"):
            is_text = isinstance(as_object(visit.greeting.get("serverInfo")).get(name), str)
            assert is_text, f"`serverInfo.{name}` is missing, or is not a string."

    mcp_judge.each_server(check)


@handshake.must("MCPS-03", "`protocolVersion` names a published revision of MCP.", basis="MCP, Lifecycle")
def test_known_version(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        version = visit.greeting.get("protocolVersion")
        assert version in VERSIONS, (
            f"offered {LATEST_VERSION}, it answered {version!r}, and a client then disconnects. "
            f"Answer with one of {', '.join(VERSIONS)}."
        )

    mcp_judge.each_server(check)


@handshake.should(
    "MCPS-04",
    "Offered a revision that it does not know, the server answers with one of its own, or with an error.",
    basis="MCP, Lifecycle; lowered because it does no harm until clients change",
)
def test_unknown_version(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        step = visit.unknown_version
        if step.session and (greeting := step.session.client.greeting):
            mcp_judge.show(step)
            version = greeting.get("protocolVersion")
            assert version != UNKNOWN_VERSION, f"it agreed to {UNKNOWN_VERSION}, which does not exist. Do not echo it."
        elif not mcp_judge.was_refused(step):
            raise AssertionError("it answered with an empty result.")

    mcp_judge.each_server(check)


@handshake.must(
    "MCPS-05",
    "After one session has ended, another can begin, on the same data folder.",
    basis="Core §3.6.2, §3.7",
)
def test_starts_again(mcp_judge: Judge) -> None:
    def check(visit: Visit) -> None:
        if visit.restart.error:
            raise AssertionError(f"it started once, but not again: {visit.restart.explanation}")
        if not visit.restart.session:
            raise NotChecked("was not started again")

    mcp_judge.each_server(check)
