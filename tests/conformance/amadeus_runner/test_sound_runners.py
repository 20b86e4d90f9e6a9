"""Sound Runners pass: the examples, a lawful oddity, and one in another language."""

import shutil

import psutil
import pytest

from seraph_conformance.amadeus_runner.suite import SUITE
from seraph_validator import validate
from tests.conformance.amadeus_runner.faults.common import REVOKED
from tests.conformance.amadeus_runner.packages import EVERY_KIND, EXAMPLES, HERE, puppet_options, write_package

NAMES = ("beep-tts", "level-asr", "journal-memory", "work-observer")
EVERY_ID = {requirement.id for requirement in SUITE.requirements()}


def test_examples_together_pass_all_that_needs_no_service(run_conformance):
    before, passed = set(psutil.Process().children(recursive=True)), set()
    for name in NAMES:
        assert not list(validate(EXAMPLES / name).findings)
        run = run_conformance(f"--amadeus-runner={EXAMPLES / name}", "--conformance-strict")
        assert run.status == 0, run.output
        assert "reference Runner, not the Amadeus SDK" in run.report["suites"][0]["target"]
        passed.update(run.ids("passed"))
    assert EVERY_ID - passed == {"TTS-19", "TTS-20", "TTS-21"}
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.slow
def test_odd_but_lawful_runner_passes_everything(run_conformance, tmp_path):
    options = puppet_options(tmp_path, "lawful", f"{EVERY_KIND} second")
    run = run_conformance(*options, *REVOKED, "--amadeus-runner-endpoint=endpoint", "--conformance-strict")
    assert run.status == 0, run.output
    assert EVERY_ID - set(run.ids("passed")) == {"TTS-21"}


def test_runner_that_is_ill_at_first_is_given_time(run_conformance, tmp_path):
    run = run_conformance(*puppet_options(tmp_path, "warms-up"), "-k", "TTS-10 or RPC-30")
    assert run.ids("passed") == ["RPC-30", "TTS-10"], run.output


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_node_runner_passes_by_relative_paths(run_conformance, tmp_path):
    shutil.copy(HERE / "node_runner.mjs", write_package(tmp_path))
    options = ("--amadeus-runner=puppet", "--amadeus-runner-command=node puppet/node_runner.mjs")
    run = run_conformance(*options, "--conformance-strict", cwd=tmp_path)
    assert run.status == 0, run.output
    applicable = {id for id in EVERY_ID if id.startswith(("RPC", "TTS"))}
    assert applicable - set(run.ids("passed")) == {"RPC-17", "RPC-31", "TTS-19", "TTS-20", "TTS-21"}
