import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from seraph_validator.core.parsing.text import Text
from seraph_validator.server.lsp.positions import Positions
from tests.validator.server.editor import span

SOURCE = "\ufeffa😀é\r\nb\u2028\x0c\x85c\rd\n"


@pytest.mark.parametrize(("encoding", "after_emoji", "after_c"), [("utf-8", 8, 8), ("utf-16", 4, 5), ("utf-32", 3, 5)])
def test_columns_are_in_the_agreed_units_and_only_three_things_end_a_line(encoding, after_emoji, after_c):
    text, positions = Text("file", SOURCE), Positions(encoding)
    places = {"é": (0, after_emoji), "b": (1, 0), "\nd": (1, after_c), "d": (2, 0)}
    for word, place in places.items():
        assert positions.position(text, text.content.index(word)) == types.Position(*place)
        assert positions.offset(text, types.Position(*place)) == text.content.index(word)


@pytest.mark.parametrize(
    ("where", "result"),
    [
        (span(0, 2, 0, 4), "\ufeffa_é\r\nb\u2028\x0c\x85c\rd\n"),
        (span(0, 3), "\ufeffa_😀é\r\nb\u2028\x0c\x85c\rd\n"),
        (span(0, 99), "\ufeffa😀é_\r\nb\u2028\x0c\x85c\rd\n"),
        (span(1, 4, 2, 0), "\ufeffa😀é\r\nb\u2028\x0c\x85_d\n"),
        (span(3, 0), f"{SOURCE}_"),
        (span(9, 9, 2, 0), "\ufeffa😀é\r\nb\u2028\x0c\x85c\r_"),
    ],
)
def test_a_change_lands_where_the_editor_made_it(where, result):
    assert Positions().apply(SOURCE, types.TextDocumentContentChangePartial(range=where, text="_")) == result


@given(st.text("a😀é\r\n\u2028\ufeff\ud800", max_size=8), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_every_offset_comes_back(source, encoding):
    text, positions = Text("file", source), Positions(encoding)
    for offset in range(len(text.content) + 1):
        assert positions.offset(text, positions.position(text, offset)) == offset
