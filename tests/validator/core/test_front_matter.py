import pytest
from hypothesis import given
from hypothesis import strategies as st

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.text import Text
from tests.validator.core.oracles import front_matter_agrees_with_lines


@given(st.lists(st.sampled_from(["---", "---\n", "\n", "\r\n", " ", "a: b", "\ufeff"]), max_size=8).map("".join))
def test_the_block_lies_between_the_first_two_fence_lines(source):
    front_matter_agrees_with_lines(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("\n---\na: b\n---\n", "white space comes before"),
        ("--- \na: b\n---\n", "alone on its line"),
        ("\u2014\na: b\n\u2014\n", "opens with `---`"),
        ("---\na: b\n--- \n", "closing line must be exactly"),
        ("---\na: b\n", "never closed"),
        ("---\na: b\n---\n".encode("utf-16-be").decode(), "UTF-16"),
    ],
)
def test_a_refusal_names_the_cause(source, cause):
    with pytest.raises(ReadError, match=cause):
        front_matter.locate(Text("file", source))
