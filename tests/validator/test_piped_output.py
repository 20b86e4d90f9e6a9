"""What reaches a pipe or a file is UTF-8 with the line ends as written, whatever the system and its code page."""

import io
import json
import shutil
import subprocess
import sys
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from seraph_validator import cli, reporters
from tests.validator.packages import SERAPH_MANIFEST, seraph_package

TEXT = "説明\u3000é\xa0👩\u200d💻"


@pytest.fixture
def piped(tmp_path, monkeypatch):
    """Runs the command with the streams that Windows gives to a process whose output is redirected."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "gc", Mock())

    def run(*words, terminal=False):
        out, err = streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n") for _ in range(2)]
        for name, stream in zip(("stdout", "stderr"), streams, strict=True):
            stream.isatty = lambda: terminal
            monkeypatch.setattr(sys, name, stream)
        with pytest.raises(SystemExit):
            cli.run(lambda: cli.main(words))
        err.flush()
        return out.buffer.getvalue(), err.buffer.getvalue()

    return run


@pytest.mark.parametrize("output_format", reporters.formats())
def test_every_format_is_utf_8_without_carriage_returns(piped, tmp_path, output_format):
    seraph_package(tmp_path / "包", {"manifest.yaml": "説明😀: é\n"})
    out, err = piped("validate", "--format", output_format, "包")
    assert (err, b"\r" in out) == (b"", False)
    text = out.decode()
    if text.startswith(("{", "[")):
        text = json.dumps(json.loads(text), ensure_ascii=False)
    elif text.startswith("<"):
        text = ElementTree.tostring(ElementTree.fromstring(out), "unicode")
    assert "説明😀" in text


def test_a_terminal_keeps_its_encoding_and_gets_escapes_for_the_rest(piped, tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": "説明é: 1\n"})
    assert b"\\u8aac\\u660e\xe9" in piped("validate", terminal=True)[0]


def fixable(folder, line_end, comment=TEXT):
    manifest = seraph_package(folder) / "manifest.yaml"
    manifest.write_bytes(f"\ufeff{SERAPH_MANIFEST}# {comment}\nsummary: 1.10".replace("\n", line_end).encode())
    return manifest


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_diff_holds_the_bytes_of_the_file(piped, tmp_path, line_end):
    fixable(tmp_path / "my 包", line_end)
    out, err = piped("validate", "--diff", str(tmp_path))
    assert out.decode().startswith("--- my 包/manifest.yaml\n+++ my 包/manifest.yaml\n")
    assert f" # {TEXT}{line_end}-summary: 1.10\n\\ No newline at end of file\n" in out.decode()
    assert b"masks or escapes" not in err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_git_applies_a_diff_with_the_result_of_fix(piped, tmp_path, line_end):
    patched, fixed = (fixable(tmp_path / name, line_end) for name in ("my 包", "fixed"))
    patch, _ = piped("validate", "--diff", "my 包")
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "-p0"], input=patch, check=True, capture_output=True)
    piped("validate", "--fix", "fixed")
    assert patched.read_bytes() == fixed.read_bytes()
    assert patched.read_bytes().endswith(b'"1.10"')


@pytest.mark.parametrize("comment", ["ghp_" + "a1B2c3D4" * 4, "\u202e", "##[error]"])
def test_a_diff_that_git_would_refuse_says_so(piped, tmp_path, comment):
    fixable(tmp_path, "\n", comment)
    out, err = piped("validate", "--diff")
    assert comment not in out.decode()
    assert b"its diff masks or escapes some text" in err
