"""The fixture `amadeus_runner`, as an author uses it, and the reference Runner under code that misbehaves."""

import pytest

from tests.conformance.amadeus_runner.packages import EXAMPLES, write_package

AUTHORS_TESTS = {
    "beep-tts": """
def test_speech(amadeus_runner):
    speech = amadeus_runner.synthesize("two words")
    assert (len(speech.chunks), speech.sample_rate) == (2, 16000)
    assert speech.duration_ms == pytest.approx(len(speech.pcm) / 32)
    amadeus_runner.configure(pitch=880)
    assert amadeus_runner.synthesize("two words").pcm != speech.pcm
    with pytest.raises(RunnerError) as refusal:
        amadeus_runner.synthesize("fast", speed=9)
    assert refusal.value.code == -32602
    with pytest.raises(ValueError, match="above the maximum"):
        amadeus_runner.configure(pitch=9000)
""",
    "level-asr": """
def test_level(amadeus_runner):
    assert amadeus_runner.transcribe(bytes(3200)) is None
    assert amadeus_runner.transcribe(bytes([0, 64]) * 1600) == "A sound at 50 percent."
    amadeus_runner.configure(unit="decibels")
    assert amadeus_runner.transcribe(bytes([0, 64]) * 1600) == "A sound at -6 decibels."
""",
    "journal-memory": """
def test_memory(amadeus_runner):
    amadeus_runner.deliver("conversation.turn.completed", turn_id="t1", user_text="I keep bees")
    (memory,) = amadeus_runner.memories(at_least=1)
    amadeus_runner.restart()
    assert [item.text for item in amadeus_runner.query("Any bees?")] == ["I keep bees"]
    assert amadeus_runner.forget(memory.ref, "other") == [memory.ref]
    amadeus_runner.deliver("conversation.turn.completed", turn_id="t1", user_text="I keep bees")
    amadeus_runner.deliver("conversation.turn.completed", turn_id="t2", user_text="I keep hens")
    assert [item.text for item in amadeus_runner.memories(at_least=1)] == ["I keep hens"]
    assert b"bees" not in (amadeus_runner.data / "journal.sqlite").read_bytes()
""",
    "work-observer": """
def test_notice(amadeus_runner):
    amadeus_runner.deliver("work.item.updated", title="Tax return", project_title="Home", state="failed")
    assert [notice.fact for notice in amadeus_runner.notices(at_least=1)] == ["Tax return in Home failed."]
""",
}
CARELESS_CODE = """
import sys, threading
from amadeus_extension import AudioChunk, ContributionError, Extension

extension = Extension()
print("loading")
threading.Thread(target=threading.Event().wait).start()

@extension.tts("voice")
def speak(request, context):
    print("speaking")
    if request.text == "exit":
        sys.exit(1)
    if request.text == "leak":
        raise ContributionError(f"Bad key {context.secrets['api_key']}", retryable=True, health="error")
    yield AudioChunk(8000, b"")
    yield AudioChunk(8000, {"large": bytes(2**20 + 2), "odd": b"odd"}.get(request.text, b"even"))
"""
CARELESS_TESTS = """
def test_handlers(amadeus_runner):
    amadeus_runner.configure(api_key="hunter2-or-so")  # by a restart
    assert [len(chunk) for chunk in amadeus_runner.synthesize("large").chunks] == [2**20, 2]
    for text, data in {
        "exit": {"retryable": False, "detail": "SystemExit: 1"},
        "leak": {"retryable": True, "detail": "Bad key [secret]"},
        "odd": {"retryable": False, "detail": "ValueError: pcm_s16le must hold whole 16-bit samples"},
    }.items():
        with pytest.raises(RunnerError) as failure:
            amadeus_runner.synthesize(text)
        assert (failure.value.code, failure.value.data) == (-32010, data)
"""


@pytest.fixture
def run_own_tests(run_conformance, tmp_path):
    def run(tests, *options):
        file = tmp_path / f"test_{tmp_path.name}.py"
        file.write_text(f"import pytest\nfrom seraph_conformance.amadeus_runner.driver import RunnerError\n{tests}")
        return run_conformance(*options, file.name, "--import-mode=importlib", cwd=tmp_path, report=False)

    return run


@pytest.mark.parametrize("example", AUTHORS_TESTS)
def test_authors_own_tests(example, run_own_tests):
    run = run_own_tests(AUTHORS_TESTS[example], f"--amadeus-runner={EXAMPLES / example}", "-m", "not conformance")
    assert run.status == 0, run.output
    assert "1 passed" in run.output


def test_reference_runner_serves_on_under_careless_code(run_own_tests, tmp_path):
    key = {"type": "string", "title": "Key", "secret": True, "apply": "reactivate"}
    package = write_package(tmp_path, code=CARELESS_CODE, config={"api_key": key})
    run = run_own_tests(CARELESS_TESTS, f"--amadeus-runner={package}", "-k", "test_handlers or RPC-20 or RPC-23")
    assert run.status == 0, run.output
    assert "3 passed" in run.output


def test_fixture_without_a_package_says_what_to_pass(run_own_tests):
    run = run_own_tests(AUTHORS_TESTS["level-asr"])
    assert run.status == 1
    assert "pass --amadeus-runner=PACKAGE" in run.output
