"""Runs the conformance plugin inside this process, cheaply enough for hundreds of faulty targets."""

import contextlib
import io
import json
from dataclasses import dataclass

import pytest

pytest.register_assert_rewrite("seraph_conformance")


@dataclass(frozen=True)
class ConformanceRun:
    status: int
    report: dict
    output: str

    @property
    def requirements(self):
        """The entries of the JSON report, by id."""
        return {entry["id"]: entry for entry in self.report.get("requirements", [])}

    def outcome(self, id):
        return self.requirements[id]["outcome"]

    def ids(self, outcome):
        return [id for id, entry in self.requirements.items() if entry["outcome"] == outcome]


@pytest.fixture(scope="session")
def run_conformance(tmp_path_factory):
    """`run_conformance("--seraph-host=reference", "-k", "APPR-07")`, from an empty folder unless given `cwd`.

    Modules stay imported, so whatever a test has patched is patched in the run too.
    """

    def run(*arguments, cwd=None, plugin="seraph_conformance", plugins=(), report=True):
        scratch = tmp_path_factory.mktemp("conformance")
        report_file = scratch / "report.json"
        if cwd is None:
            cwd = scratch / "empty"
            cwd.mkdir()
        options = ["-p", plugin, "-p", "no:faulthandler", "--capture=sys", f"--basetemp={scratch / 'tmp'}"]
        options += ["-p", "no:unraisableexception"]  # It ends each run with full garbage collections.
        if report:
            options.append(f"--conformance-report={report_file}")
        output = io.StringIO()
        with (
            pytest.MonkeyPatch.context() as patch,
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
        ):
            patch.chdir(cwd)
            patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            patch.setenv("PYTEST_CURRENT_TEST", "")  # The inner run deletes it, and the outer one expects it.
            patch.delenv("PYTEST_ADDOPTS", raising=False)
            status = pytest.main([*options, *map(str, arguments)], plugins=list(plugins))
        written = json.loads(report_file.read_bytes()) if report_file.exists() else {}
        return ConformanceRun(int(status), written, output.getvalue())

    return run


@pytest.fixture(scope="session")
def sdk_url():
    """The address of a server on the official MCP SDK, in this process."""
    pytest.importorskip("mcp", reason="the official MCP SDK needs Python 3.11")
    from seraph_conformance.seraph_host.reference.serve import running
    from tests.conformance.mcp import sdk_server

    with running(sdk_server.create().streamable_http_app()) as address:
        yield f"{address}/mcp"
