"""An author's ordinary bugs are caught, with their cause, and sound code like it is not."""

import math
import random
import struct
import wave

import pytest

from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.audio import why_not_sound
from tests.conformance.amadeus_runner.author_bugs import BUGS, NEVER_WORKS, Bug, adds, write_sound_package
from tests.conformance.faults import assert_caught

SPEECH_LIKE = [(0.4 * math.sin(n / 9.1) + 0.1 * math.sin(n / 2.3)) * math.sin(n / 900) for n in range(4000)]


def packed(code, scale, signal=SPEECH_LIKE, offset=0):
    return b"".join(struct.pack(code, type(scale)(each * scale + offset)) for each in signal)


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.id)
@pytest.mark.slow
def test_bug_is_caught(bug, run_conformance, tmp_path):
    run = run_conformance(f"--amadeus-runner={bug.write(tmp_path)}", "--conformance-strict", "-k", bug.requirement)
    assert_caught(bug, run)


@pytest.mark.parametrize("bug", NEVER_WORKS, ids=lambda bug: bug.id)
def test_contribution_that_never_works_is_one_failure_with_its_traceback(bug, run_conformance, tmp_path):
    contract = {"tts": "TTS", "asr": "ASR", "memory": "CTX or MEM", "work": "EVT"}[bug.kind]
    run = run_conformance(f"--amadeus-runner={bug.write(tmp_path)}", "-k", f"{contract} or RPC-29 or RPC-36")
    assert_caught(bug, run)
    assert (run.ids("failed"), run.ids("passed"), run.ids("error")) == ([bug.requirement], [], [])


@pytest.mark.parametrize(
    ("line", "options", "outcome"),
    [
        ('raise OSError("401")', [], "error"),
        ('raise OSError("401")', ["--amadeus-runner-secret=api_key=a-real-key"], "failed"),
        ("misspelt_name", [], "failed"),
    ],
)
def test_remote_voice_is_excused_only_by_missing_credentials(line, options, outcome, run_conformance, tmp_path):
    package = adds("TTS-01", "", "tts", line, "").write(tmp_path, deployment="remote")
    run = run_conformance(f"--amadeus-runner={package}", *options, "-k", "TTS-01")
    assert (run.outcome("TTS-01"), run.status) == (outcome, 1)
    assert ("without its credentials" in run.requirements["TTS-01"]["reason"]) == (outcome == "error")


@pytest.mark.parametrize(
    ("kind", "first", "selection"),
    [("tts", "TTS-01", "TTS"), ("asr", "ASR-01", "ASR"), ("memory", "CTX-01", "CTX or MEM"), ("work", "EVT-01", "EVT")],
)
def test_missing_credentials_are_one_error_and_no_pass(kind, first, selection, run_conformance, tmp_path):
    config = {"api_key": {"type": "string", "title": "Key", "secret": True, "required": True}}
    package = adds(first, "", kind, 'raise OSError("401")', "").write(tmp_path, config=config)
    run = run_conformance(f"--amadeus-runner={package}", "-k", f"{selection} or RPC-05 or RPC-36")
    assert (run.status, run.ids("error"), run.ids("failed"), run.ids("passed")) == (1, [first], [], ["RPC-05"])
    assert run.requirements[first]["reason"].endswith("--amadeus-runner-secret.")
    assert "Traceback" in run.requirements[first]["checks"][0]["detail"]


def test_code_without_the_bugs_passes_and_each_observer_gets_only_its_topic(run_conformance, tmp_path):
    package = write_sound_package(tmp_path, "tts asr memory work")
    ids = {"EVT-02", "TTS-22", "TTS-23", "ASR-08", "CTX-08", "MEM-14", "RPC-36"}
    run = run_conformance(f"--amadeus-runner={package}", "-k", " or ".join(ids))
    assert set(run.ids("passed")) == ids, run.output


def test_lost_memories_do_not_pass_for_forgotten(run_conformance, tmp_path):
    bug = next(bug for bug in BUGS if bug.requirement == "MEM-09")
    assert run_conformance(f"--amadeus-runner={bug.write(tmp_path)}", "-k", "MEM-06").outcome("MEM-06") == "skipped"


@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        ('dependencies = ["Jinja2"]', "passed"),  # which requires markupsafe
        ('dynamic = ["dependencies"]', "passed"),
        ('optional-dependencies.dev = ["jinja2"]', "failed"),
        ("""dependencies = ["jinja2; python_version < '3'"]""", "failed"),
    ],
)
def test_only_declared_dependencies_can_be_imported(table, outcome, run_conformance, tmp_path):
    package = Bug("", "", "asr", "state = {}", "import markupsafe; state = {}", "").write(tmp_path / "src")
    (tmp_path / "pyproject.toml").write_text(f'[project]\nname = "puppet"\nversion = "1.0.0"\n{table}\n')
    assert run_conformance(f"--amadeus-runner={package}", "-k", "RPC-07").outcome("RPC-07") == outcome


def test_recogniser_that_only_says_null_is_judged_by_a_recording(run_conformance, tmp_path):
    options = (f"--amadeus-runner={adds('', '', 'asr', 'return None', '').write(tmp_path)}", "-k", "ASR-01 or ASR-02")
    assert "-speech=FILE" in run_conformance(*options).requirements["ASR-02"]["reason"]
    with wave.open(str(tmp_path / "words.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.tone(1))
    assert run_conformance(*options, f"--amadeus-runner-speech={tmp_path / 'words.wav'}").ids("failed") == ["ASR-01"]
    assert "takes a WAV file" in run_conformance(*options, f"--amadeus-runner-speech={__file__}").output


@pytest.mark.parametrize(
    ("pcm", "words"),
    [
        (packed("<h", 2), "silent"),
        (packed("<f", 1.0), "32-bit floats"),
        (packed(">h", 32767), "bytes swapped"),
        (packed("<H", 32767, offset=32768), "unsigned"),
        (packed("B", 127, offset=128), "unsigned"),
        (random.Random(1).randbytes(8000), "compressed"),
        (packed("<i", 2**31), "wider samples"),
        (b'{"error": "Invalid API key provided"} ', "is text"),
    ],
    ids=["unscaled", "floats", "big-endian", "unsigned", "8-bit", "compressed", "32-bit", "an error page"],
)
def test_audio_in_another_format(pcm, words):
    assert words in why_not_sound(pcm)


def test_unsigned_silence():
    assert "unsigned silence" in why_not_sound(packed("B", 0, offset=128))
    assert "unsigned silence" in why_not_sound(packed("<H", 0, offset=32768))


def test_any_tone_and_hiss_is_sound():
    shapes = (math.sin, lambda angle: math.copysign(1, math.sin(angle)), lambda angle: angle / math.pi % 2 - 1)
    for shape in shapes:
        for cycles in (0.005, 0.0275, 0.11, 0.125, 0.25, 0.37):
            signal = [shape(math.tau * cycles * n) for n in range(600)]
            for volume in (100, 8000, 32767):
                assert why_not_sound(packed("<h", volume, signal)) is None, (shape, cycles, volume)
    hiss = random.Random(1)
    assert why_not_sound(packed("<h", 3000, [hiss.gauss(0, 1) for _ in range(4000)])) is None
    assert why_not_sound(bytes(9000) + packed("<h", 32767)) is None
