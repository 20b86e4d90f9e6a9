"""What the author of an adapter sees when it is wrong."""

import sys
import textwrap

import pytest

PRELUDE = """
import sys, time
from seraph_conformance.amadeus_host import Claims, HostAdapter, Limits
from seraph_conformance.amadeus_host.process import ProcessAdapter
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
"""


@pytest.fixture
def run_adapter(run_conformance, tmp_path, monkeypatch):
    """Writes `mine.py` into the current folder, and runs two checks with it."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(source, target="mine:Mine"):
        (tmp_path / "mine.py").write_text(PRELUDE + textwrap.dedent(source))
        return run_conformance(f"--amadeus-host={target}", "-k", "HOST-02 or HOST-13", cwd=tmp_path)

    yield run
    sys.modules.pop("mine", None)


def piped(code):
    return f"class Mine(ProcessAdapter):\n claims = Claims(kinds=['tts'])\n command = [sys.executable, '-c', {code!r}]"


@pytest.mark.parametrize("source", ["class Mine(ReferenceAdapter): pass", "def Mine(): return ReferenceAdapter()"])
def test_adapter_is_found_in_the_current_folder(run_adapter, source):
    assert run_adapter(source).ids("passed") == ["HOST-02", "HOST-13"]


@pytest.mark.parametrize(
    ("target", "source", "message"),
    [
        ("mine", "", "expected `reference` or MODULE:ADAPTER"),
        ("", "", "expected `reference` or MODULE:ADAPTER"),
        ("tools/mine.py:Mine", "", "name a module, not a file: tools.mine:Mine"),
        ("absent.deeper:Mine", "", "there is no module absent.deeper in"),
        ("mine:Mine", "import absent_library", "No module named 'absent_library' ("),
        ("mine:Mine", "def broken(:", "SyntaxError"),
        ("mine:Mine", "sys.exit(2)", "importing mine raised SystemExit"),
        ("mine:Mien", "class Mine(ReferenceAdapter): pass", "mine has no Mien; it has Mine"),
        ("mine:Mine", "Mine = ReferenceAdapter()", "must be a class or a function"),
        ("mine:Mine", "def Mine(workspace): pass", "calling Mine() with no arguments raised TypeError"),
        ("mine:Mine", "class Mine: pass", "must give a seraph_conformance.amadeus_host.HostAdapter"),
        ("mine:Mine", "class Mine(HostAdapter): pass", "Mine needs its claims"),
        ("mine:Mine", "Claims(kinds=['voice'])", "kinds: 'voice' is not one of tts, asr"),
        ("mine:Mine", "Claims(kinds='tts')", "kinds must be a list of names"),
        ("mine:Mine", "class Mine(HostAdapter): claims = Claims(kinds=['tts'])", 'logs, speak (for its claim "tts")'),
        ("mine:Mine", "class Mine(ProcessAdapter): claims = Claims(kinds=[])", "Mine needs its command"),
    ],
)
def test_bad_adapter_is_one_clear_error(run_adapter, target, source, message):
    run = run_adapter(source, target)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert message in run.output
    assert len(run.output.strip().splitlines()) == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Mine(ReferenceAdapter):\n def start(self, workspace, limits): 1 / 0", "ZeroDivisionError"),
        ("class Mine(ReferenceAdapter):\n def start(self, *args): super().start(*args)", "start() must return Limits"),
        (
            "class Mine(ProcessAdapter):\n claims = Claims(kinds=['tts'])\n command = ['./absent']",
            "Cannot run ./absent",
        ),
        (piped("raise SystemExit('No licence file.')"), "No licence file."),
        (piped("print('Welcome!')"), "but has: Welcome!"),
        (piped('input(); print(\'{"jsonrpc": "2.0", "id": "h1", "result": {"ready": []}}\')'), "`ready`: "),
    ],
)
def test_host_that_cannot_start_is_reported_once(run_adapter, source, message):
    run = run_adapter(source)
    assert run.status == 1
    assert run.ids("error") == ["HOST-02"]
    assert run.outcome("HOST-13") == "skipped"
    assert message in run.output


def test_crash_in_the_adapter_is_an_error_and_not_a_verdict(run_adapter):
    run = run_adapter("class Mine(ReferenceAdapter):\n def install(self, package, sha256): raise KeyError('oops')")
    assert (run.ids("error"), run.ids("failed")) == (["HOST-02"], [])
    assert "see HOST-02. KeyError" in run.requirements["HOST-13"]["reason"]
    assert "mine.py" in run.output


def test_wrong_kind_of_result_is_an_error_and_not_a_verdict(run_adapter):
    run = run_adapter("class Mine(ReferenceAdapter):\n def status(self, package_id): return 'active'")
    assert (run.ids("error"), run.ids("failed")) == (["HOST-02"], [])
    assert "status() must return Status | None" in run.requirements["HOST-02"]["reason"]


def test_host_that_hangs_gets_a_verdict(run_adapter):
    run = run_adapter("""
        class Mine(ReferenceAdapter):
            claims = Claims(kinds=["tts"], patience=0.25)
            def start(self, workspace, limits): return Limits(drain=0, exit_grace=0)
            def stop(self): pass
            def install(self, package, sha256): time.sleep(60)
        """)
    assert run.ids("failed") == ["HOST-02"]
    assert "for install(" in run.requirements["HOST-02"]["reason"]
