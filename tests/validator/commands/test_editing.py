import pytest

from seraph_validator.commands.fix import edits as editing
from seraph_validator.results import Declare, Replace

TOOLS = Declare("", ("permissions", "tools"), ("a", "no"), "")
NETWORK = Declare("", ("permissions", "network"), True, "")


@pytest.mark.parametrize(
    ("fix", "before", "after"),
    [
        (TOOLS, "permissions:  # none\nid: x\n", 'permissions:  # none\n  tools: [a, "no"]\nid: x\n'),
        (TOOLS, "permissions:\n  tools: ~  # none\n", 'permissions:\n  tools: [a, "no"]  # none\n'),
        (TOOLS, "l:\n  - x\npermissions:\n  tools: null\n", 'l:\n  - x\npermissions:\n  tools:\n    - a\n    - "no"\n'),
        (TOOLS, "permissions: {tools: [a,]}", 'permissions: {tools: [a, "no",]}'),
        (TOOLS, "permissions:\n  tools: [a, 'no']\n", "permissions:\n  tools: [a, 'no']\n"),
        (TOOLS, "n: &n a\npermissions:\n  tools:\n  - *n\n", 'n: &n a\npermissions:\n  tools:\n  - *n\n  - "no"\n'),
        (NETWORK, "permissions:\n  network:\n", "permissions:\n  network: true\n"),
        (NETWORK, "---\nid: x\n...\n", "---\nid: x\npermissions:\n  network: true\n...\n"),
        (NETWORK, "permissions:\n  <<: {}\n", "permissions:\n  <<: {}\n  network: true\n"),
        (TOOLS._replace(value=()), "l:\n- x\npermissions:\n", "l:\n- x\npermissions:\n  tools: []\n"),
        (NETWORK, "id: x\r", "id: x\rpermissions:\r  network: true\r"),
        (NETWORK, "  id: x\n", "  id: x\n  permissions:\n    network: true\n"),
    ],
)
def test_declaring(fix, before, after):
    assert editing.declare(before.encode(), fix).decode() == after


@pytest.mark.parametrize(
    "text", ["permissions: 7", "permissions:\n  network: &off false\nenabled: *off\n", "permissions: [", "- a", ""]
)
def test_declaring_refuses_what_it_cannot_do_cleanly(text):
    with pytest.raises(editing.UnsafeEdit):
        editing.declare(text.encode(), NETWORK)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("a: 1\nb: 2\n", "b", "a"),
        ("a: 1\nb: 2\n", "1", '"'),
        ("a: &l [1]\nb: *l\n", "1", '"1"'),
        ("---\na: 1\nb: 2\n---\nBody: [\n", "1", "[1]"),
    ],
)
def test_a_replacement_may_change_one_key_or_scalar_and_nothing_else(text, old, new):
    start = text.index(old)
    with pytest.raises(editing.UnsafeEdit):
        editing.replace(text.encode(), [Replace("", start, start + len(old), new, "")])
