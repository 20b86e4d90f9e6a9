"""`python -m seraph_conformance try`, on what `seraph-kit new` writes."""

import struct
import wave

import pytest

from seraph_conformance.__main__ import main
from seraph_conformance.try_command.wav import as_wav, read_segment
from tests.conformance.amadeus_mcp.packages import TOKEN, puppet_server, remote_server, write_package
from tests.validator.packages import scaffold, write_files


@pytest.fixture
def attempt(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder where `pack` has every starter that can be tried."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "home"))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    kinds = ["voice_backend", "asr", "memory", "mcp_stdio"]
    write_files(tmp_path / "pack", scaffold("acme.notes", "Notes", kinds, dialect="amadeus"))

    def run(*words, package="pack"):
        return main(["try", package, *words]), *capsys.readouterr()

    return run


def break_module(folder, name, old, new):
    path = folder / "pack/src/acme_notes" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_speech_goes_to_a_file_that_can_be_transcribed(attempt):
    # Two words of five letters, at 20 ms a letter.
    assert attempt("speak", "Hello there", "--out", "a.wav") == (0, "Wrote a.wav: 0.2 s at 24000 Hz\n", "")
    with wave.open("a.wav") as file:
        assert file.getparams()[:4] == (1, 2, 24000, 4800)
    assert attempt("transcribe", "a.wav") == (0, "0.2 seconds of sound\n", "")


def test_a_file_is_overwritten_only_on_request_and_only_by_speech(attempt, tmp_path):
    (tmp_path / "a.wav").write_text("mine")
    status, _, err = attempt("speak", "Hi", "--out", "a.wav")
    assert (status, "--force" in err) == (2, True)
    break_module(tmp_path, "voice.py", "return one_wave", "return no_wave")
    status, _, err = attempt("speak", "Hi", "--out", "a.wav", "--force")
    assert (status, (tmp_path / "a.wav").read_text()) == (1, "mine")
    assert err.count("Traceback") == 1
    assert 'voice.py", line' in err


def test_a_memory_lasts_from_one_call_to_the_next(attempt, tmp_path):
    assert attempt("remember", "My cat is Miso")[1].startswith("Remembered: My cat is Miso\n")
    assert attempt("remember", "Our cat likes tuna")[0] == 0
    assert attempt("query", "Who is Miso, the cat?") == (0, "- My cat is Miso\n- Our cat likes tuna\n", "")
    assert attempt("query", "cat", "--data", "other") == (0, "(no items)\n", "")


def test_an_observer_that_fails_shows_its_traceback(attempt, tmp_path):
    break_module(tmp_path, "memory.py", 'turn["completed_at"]', 'turn["when"]')
    status, out, err = attempt("remember", "My cat is Miso")
    assert (status, out) == (1, "")
    assert "KeyError: 'when'" in err


@pytest.mark.parametrize("action", [("query", "cat"), ("tools",)])
def test_a_package_that_cannot_start_shows_its_traceback_once(attempt, tmp_path, action):
    break_module(tmp_path, "memory.py", "import sqlite3", "import sqlite4")
    status, _, err = attempt(*action)
    assert (status, err.count("Traceback")) == (1, 1)
    assert "import sqlite4" in err


def test_tools_are_listed_and_called(attempt):
    assert attempt("tools")[1].startswith(
        "reverse(text)\n    Put the words of a text in reverse order.\n`tools`: its one"
    )
    assert attempt("call", "reverse", "--arguments", '{"text": "one two"}') == (0, "two one\n", "")
    status, _, err = attempt("call", "reverse")
    assert status == 1
    assert "`reverse` reported an error: TypeError" in err


def test_a_secret_is_masked_in_a_traceback(attempt, tmp_path):
    write_package(tmp_path / "leaky", puppet_server("MCPS-01-crashes"))
    status, _, err = attempt("tools", "--secret", f"token={TOKEN}", package="leaky")
    assert (status, TOKEN in err) == (1, False)
    assert "cannot log in with ***" in err


@pytest.mark.parametrize(
    ("package", "words", "text"),
    [
        ("pack", ["transcribe", "absent.wav"], "absent.wav: No such file"),
        ("pack", ["transcribe", "pack/pyproject.toml"], "is not a WAV file"),
        ("pack", ["speak", "", "--out", "a.wav"], "1 to 2000 characters"),
        ("pack", ["speak", "Hi", "--out", "a.wav", "--voice", "bob"], "one of: voice"),
        ("pack", ["call", "reverse", "--arguments", "text=a"], "must be a JSON object"),
        ("pack", ["tools", "--config", "a=1"], "error: --config takes KEY=VALUE"),
        ("absent", ["tools"], "does not exist"),
        ("remote", ["tools"], "pass --remote"),
        ("remote", ["query", "cat"], "has no Runner"),
    ],
)
def test_what_cannot_be_tried_says_why(attempt, tmp_path, package, words, text):
    write_package(tmp_path / "remote", remote_server("http://127.0.0.1:9/never-contacted"))
    status, out, err = attempt(*words, package=package)
    assert (status, out) == (2, "")
    assert text in err


def test_stereo_at_another_rate_becomes_mono_at_16_khz(tmp_path):
    path = str(tmp_path / "a.wav")
    with wave.open(path, "wb") as file:
        file.setparams((2, 2, 32000, 0, "NONE", ""))
        file.writeframes(struct.pack("<8h", 0, 100, 200, 100, -400, -400, -400, 0))
    assert read_segment(path) == struct.pack("<2h", 100, -300)
    (tmp_path / "a.wav").write_bytes(as_wav(struct.pack("<2h", 5, 7), 8000))
    assert read_segment(path) == struct.pack("<4h", 5, 5, 7, 7)
