"""What `seraph-kit new` writes for a memory source and for a stdio MCP server passes its suite."""

from tests.validator.packages import scaffold, write_files


def new(folder, *kinds):
    return write_files(folder, scaffold("acme.notes", "Notes", kinds, dialect="amadeus"))


def test_the_memory_source_beside_other_sources_and_observers(run_conformance, tmp_path):
    package = new(tmp_path, "context_source", "observer", "memory")
    run = run_conformance(f"--amadeus-runner={package}", "--conformance-strict", "-k", "MEM or CTX or EVT")
    assert run.status == 0, run.output
    assert {id for id in run.requirements if id.startswith("MEM-")} <= set(run.ids("passed"))


def test_the_stdio_server(run_conformance, tmp_path):
    call = '--amadeus-mcp-call=reverse={"text": "a b"}'
    run = run_conformance(f"--amadeus-mcp={new(tmp_path, 'mcp_stdio')}", call, "--conformance-strict")
    # It has no `outputSchema` and no secret.
    assert (run.status, run.ids("skipped")) == (0, ["MCPS-17", "MCPS-20", "MCPS-21"]), run.output
