import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seraph_conformance.seraph_host.reference import files
from seraph_conformance.seraph_host.reference.files import digest_of, read_files

# So few symbols that trees which differ only in where a name or a file ends turn up often.
trees = st.dictionaries(st.text("a", min_size=1, max_size=2), st.sampled_from([b"", b"a", b"\0", b"a\0", b"aa\0"]))


@settings(derandomize=True, database=None, deadline=None)
@given(trees, trees)
@example({"a": b"x", "b": b"y"}, {"a": b"xb\0y"})
def test_only_equal_trees_share_a_digest(one, other):
    assert (digest_of(one) == digest_of(other)) == (one == other)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "package/docs").mkdir(parents=True)
    (tmp_path / "package/docs/a.txt").write_text("inside")
    (tmp_path / "outside.txt").write_text("outside")
    return tmp_path / "package"


def test_links_within_the_package_are_read_through(root):
    (root / "b.txt").symlink_to("docs/a.txt")
    (root / "more").symlink_to("docs")
    assert read_files(root) == (dict.fromkeys(["b.txt", "docs/a.txt", "more/a.txt"], b"inside"), [])


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("../outside.txt", "leaves the package"),
        ("..", "leaves the package"),
        ("absent", "link to nothing"),
        ("link", "link to nothing"),
        (".", "folder that contains it"),
    ],
)
def test_other_links_are_named_and_not_read(root, target, problem):
    (root / "link").symlink_to(target)
    found, (sentence,) = read_files(root)
    assert found == {"docs/a.txt": b"inside"}
    assert sentence.startswith("'link'")
    assert problem in sentence


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(root):
    os.mkfifo(root / "pipe")
    assert read_files(root)[1] == ["'pipe' is a link to nothing, or neither a file nor a folder"]


@pytest.mark.parametrize(
    ("limit", "value", "problem"),
    [("MAX_BYTES", 5, "at most"), ("MAX_ENTRIES", 1, "at most"), ("MAX_DEPTH", 0, "deep")],
)
def test_reading_stops_at_each_limit(root, monkeypatch, limit, value, problem):
    monkeypatch.setattr(files, limit, value)
    (sentence,) = read_files(root)[1]
    assert problem in sentence
