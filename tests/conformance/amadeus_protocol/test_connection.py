"""No process can block the Host's side of a connection."""

import sys
import time
from types import SimpleNamespace

import pytest

from seraph_conformance.amadeus_protocol.connection import Connection, NoAnswer
from seraph_conformance.amadeus_protocol.launch import runner_variables
from seraph_conformance.core.processes import ProcessTree


@pytest.fixture
def connect(tmp_path):
    connections = []

    def start(code, **callbacks):
        process = ProcessTree([sys.executable, "-S", "-c", code], cwd=tmp_path, env=runner_variables())
        connections.append(Connection(process, **callbacks))
        return connections[-1]

    yield start
    for connection in connections:
        connection.close()


def test_large_request_to_a_process_that_does_not_read(connect):
    connection = connect("import time; time.sleep(60)")
    call = connection.request("asr.transcribe", {"pcm_s16le": "A" * 5_000_000})
    with pytest.raises(NoAnswer, match="within"):
        connection.wait(call, 0.05)
    connection.close()
    assert connection.process.wait(0) is not None


def test_the_clock_tells_a_request_from_its_answer_where_monotonic_time_is_coarse(connect, monkeypatch):
    # Only for this module: a server in another thread would sleep for as long as the clock was put back.
    coarse = SimpleNamespace(**vars(time) | {"monotonic": lambda: 0.0})
    monkeypatch.setattr(f"{Connection.__module__}.time", coarse)
    connection = connect("""input(); print('{"jsonrpc": "2.0", "id": "h1", "result": {}}')""")
    connection.wait(connection.request("$/ping"), 60)
    request, answer = connection.transcript
    assert request.seconds < answer.seconds < connection.now


def test_request_that_does_not_fit_is_refused(connect):
    with pytest.raises(ValueError, match="a line holds"):
        connect("input()").request("tts.synthesize", {"text": "A" * 2**23})


def test_exit_ends_a_wait_and_keeps_the_end_of_stderr(connect):
    logged = []
    code = "import sys; input(); sys.stderr.write('line\\n' * 100_000 + 'last words'); sys.exit(7)"
    connection = connect(code, on_stderr=logged.append)
    with pytest.raises(NoAnswer, match="exited with status 7"):
        connection.wait(connection.request("$/ping"), 60)
    assert connection.stderr.splitlines()[-2:] == ["line", "last words"]
    assert len(connection.stderr) <= 65536
    assert all(text.startswith("l") and text.endswith("\n") for text in logged[:-1])
