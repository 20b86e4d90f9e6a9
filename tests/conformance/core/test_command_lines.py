import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seraph_conformance.core import command_lines
from seraph_conformance.core.command_lines import find_program, split_command


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(command_lines, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(command_lines, "mslex", pytest.importorskip("mslex"), raising=False)


def test_elsewhere_a_command_splits_as_in_a_posix_shell(monkeypatch):
    monkeypatch.setattr(command_lines, "sys", SimpleNamespace(platform="linux"))
    assert split_command(r"node 'my host.js' a\ b") == ["node", "my host.js", "a b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r'"C:\Program Files\node.exe" src\host.js', [r"C:\Program Files\node.exe", r"src\host.js"]),
        (r'say --voice="C:\My Voices\a b"', ["say", r"--voice=C:\My Voices\a b"]),
        (r"""say it's "" "{\"a\": 1}" end""", ["say", "it's", "", '{"a": 1}', "end"]),
        (r"say \\server\share\ pkg@^1 50% a&b", ["say", "\\\\server\\share\\", "pkg@^1", "50%", "a&b"]),
    ],
)
def test_on_windows_a_command_splits_as_windows_does(on_windows, text, words):
    assert split_command(text) == words


@given(st.lists(st.text("a \"\\'^&声", max_size=6), max_size=4))
def test_splitting_undoes_the_quoting_of_subprocess(on_windows, words):
    assert split_command(subprocess.list2cmdline(words)) == words


def test_on_windows_a_path_names_the_batch_file_and_not_the_script_beside_it(on_windows, tmp_path, monkeypatch):
    monkeypatch.setenv("PATHEXT", ".COM;.EXE;.BAT;.CMD")
    for name in ("tsx", "tsx.cmd"):
        (tmp_path / name).touch(0o755)
    assert find_program(str(tmp_path / "tsx")) == str(tmp_path / "tsx.cmd")


@given(st.lists(st.text('a \\"&|<>^()%=')))
def test_a_batch_file_can_pass_its_arguments_on(words):
    mslex = pytest.importorskip("mslex")
    line = command_lines.join_for_batch_file(words)
    for_the_batch_file = mslex.strip_carets_like_cmd(line)
    assert mslex.split(for_the_batch_file.replace("%", "p"), ucrt=True) == [word.replace("%", "p") for word in words]
