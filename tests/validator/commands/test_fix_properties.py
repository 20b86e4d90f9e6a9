"""Packages are drawn as values, written in many styles, spoilt in known ways, and fixed."""

import copy
import re
from collections import Counter

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from seraph_validator import validate
from seraph_validator.cli import main
from seraph_validator.dialects.seraph.releases.tools import TOOLS
from tests.validator.commands.trees import manifest_of, skill, snapshot
from tests.validator.packages import SERAPH_MANIFEST, write_files

TOOL_LISTS = st.lists(st.sampled_from(sorted(TOOLS)), max_size=3, unique=True)
TEXTS = st.sampled_from(["Plain", "a: b", "two\nlines\n", "kept\n\n\n", "# not a comment\n", "é😀", "tools: [x]"])
PERMISSIONS = st.fixed_dictionaries(
    {},
    optional={
        "tools": TOOL_LISTS,
        "execution_boundaries": st.lists(st.sampled_from(["external_read", "workspace_read"]), unique=True),
        "network": st.booleans(),
        "secrets": st.just(["key"]),
    },
)
MENDABLE = {
    "version": (r"1\.10\.0", "1.10"),
    "key": ("display_name", "displayname"),
    "case": (r"skills/notes", "skills/Notes"),
}
UNMENDABLE = {"trust": "mine", "kind": 7, "surprise": "x"}


class BlockText(yaml.SafeDumper):
    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


BlockText.add_representer(str, BlockText.represent_str)


@st.composite
def packages(draw):
    """The files, the values that their author meant, and whether every mistake has a safe fix."""
    fields = yaml.safe_load(SERAPH_MANIFEST) | {"version": "1.10.0"}
    fields |= draw(st.fixed_dictionaries({}, optional={"permissions": PERMISSIONS, "description": TEXTS}))
    hopeless = draw(st.lists(st.sampled_from(sorted(UNMENDABLE)), max_size=1))
    fields |= {key: UNMENDABLE[key] for key in hopeless}
    is_shared = "tools" in fields.get("permissions", {}) and draw(st.integers(0, 4)) == 0
    if is_shared:
        fields["permissions"]["env"] = fields["permissions"]["tools"]
    fields = {key: fields[key] for key in draw(st.permutations(list(fields)))}
    style = {"indent": draw(st.integers(2, 5)), "default_flow_style": draw(st.sampled_from([False, None, True]))}
    text = yaml.dump(fields, Dumper=BlockText, sort_keys=False, allow_unicode=True, **style)
    spoilt = draw(st.sets(st.sampled_from(sorted(MENDABLE))))
    for pattern, mistake in (MENDABLE[key] for key in sorted(spoilt)):
        text = re.sub(pattern, mistake, text)
    text = re.sub(r"(?m)^(?=[a-z])", lambda match: f"# comment {match.start()}\n" * draw(st.booleans()), text)
    text = draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    files = {"manifest.yaml": text, "skills/notes.md": draw(st.sampled_from(["", "\ufeff"])) + skill(*draw(TOOL_LISTS))}
    return files, fields | ({"version": "1.10"} if "version" in spoilt else {}), not (hopeless or is_shared)


def errors(root):
    return Counter(finding.rule for finding in validate(root).findings if finding.severity == "error")


@given(packages())
@settings(max_examples=80)
def test_fixing_adds_no_error_changes_no_other_value_and_is_done_in_one_run(tmp_path_factory, package):
    files, meant, is_mendable = package
    root = write_files(tmp_path_factory.mktemp("pack"), files)
    before = errors(root)
    main(["validate", "--fix", "--no-config", str(root)])

    left = errors(root)
    is_denied = meant.get("permissions", {}).get("network") is False
    assert not (is_mendable and left.keys() - ({"undeclared-network"} if is_denied else set()))
    # A skill that could not be found hid what it needs.
    assert all(rule.startswith("undeclared-") and "path-case" in before for rule in left.keys() - before.keys())

    fixed, meant = manifest_of(root), copy.deepcopy(meant)
    granted, asked = fixed.pop("permissions", {}), meant.pop("permissions", {})
    assert list(fixed.items()) == list(meant.items())
    for key in ("tools", "execution_boundaries"):
        assert granted.get(key, [])[: len(asked.get(key, []))] == asked.get(key, [])
    assert [granted.get(key) for key in ("secrets", "env")] == [asked.get(key) for key in ("secrets", "env")]
    assert "network" not in asked or granted["network"] == asked["network"]

    old, new = files["manifest.yaml"], (root / "manifest.yaml").read_bytes().decode()
    assert re.findall("\ufeff|# comment [0-9]+", new) == re.findall("\ufeff|# comment [0-9]+", old)
    assert set(re.findall("\r?\n", new)) == set(re.findall("\r?\n", old))

    once = snapshot(root)
    main(["validate", "--fix", "--no-config", str(root)])
    assert snapshot(root) == once
