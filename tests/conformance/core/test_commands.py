from types import SimpleNamespace

import pytest

from seraph_conformance.core import commands


@pytest.mark.parametrize(
    ("system", "text", "words"),
    [
        ("posix", r"node 'my host.js' a\ b", ["node", "my host.js", "a b"]),
        ("nt", r'"C:\Program Files\node.exe" src\host.js', [r"C:\Program Files\node.exe", r"src\host.js"]),
    ],
)
def test_a_quoted_path_is_one_word_without_its_quotes(monkeypatch, system, text, words):
    monkeypatch.setattr(commands, "os", SimpleNamespace(name=system))
    assert commands.split_command(text) == words
