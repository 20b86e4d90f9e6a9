"""`seraph-kit diff --base`: the gate outside the Action."""

import json
import shutil
from collections import Counter

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import seraph_schema
from seraph_validator.commands.diff.policy import Policy
from seraph_validator.commands.gate.settings_changes import Settings, settings_changes
from seraph_validator.dialects.description import address_right
from tests.distribution.changes import (
    A_TOOL,
    ADD_TOOL,
    BREAK_WORKFLOW,
    MANIFEST,
    NEW_TOOL,
    NOTES,
    PYPROJECT,
    SERVERS,
    VOICE,
    append,
    catalogue,
    edit,
    move,
    new_package,
    setting,
    write,
)

GATE = ("diff", "--fail-on-escalation", "--base")


@pytest.fixture
def project(tmp_path):
    return catalogue(tmp_path)


def test_it_sees_uncommitted_work_and_fails_only_when_asked_to(kit, project):
    ADD_TOOL(project.root)
    shown, enforced = kit("diff", "--base", "main", "packs"), kit(*GATE, "main", "packs")
    assert (shown.status, enforced.status) == (0, 1)
    assert NEW_TOOL in shown.out
    assert enforced.out.endswith("The gate fails: a maintainer must accept 1 escalation.\n")


def test_its_json_fits_the_schemas(kit, project):
    ADD_TOOL(project.root)
    setting("strict = true")(project.root)
    output = json.loads(kit(*GATE, "main", "--format", "json").out)
    parts = {"gate": output, "report": output["validation"], "diff": output["packages"][0]["change"]}
    for name, part in parts.items():
        Draft202012Validator(seraph_schema.load(f"kit/{name}")).validate({"schema_version": 1} | part)
    assert (output["ok"], output["escalations"], [each["loosens"] for each in output["settings"]]) == (
        False,
        1,
        [False],
    )


def test_a_branch_that_fell_behind_is_not_blamed_but_gets_the_newer_settings(kit, project):
    ADD_TOOL(project.root)
    project.commit()
    project.git("branch", "change")
    edit(MANIFEST, A_TOOL, "")(project.root)
    edit("pyproject.toml", '"read_file"', "")(project.root)
    project.commit()
    project.git("switch", "change")
    assert kit(*GATE, "main").status == 0
    edit(MANIFEST, "[write_file]", "[write_file, read_file]")(project.root)
    assert kit(*GATE, "main").status == 1


def test_no_secret_of_an_address_is_shown(kit, project):
    secret = "opensesame" + "42"
    edit(f"{SERVERS}/mcp/b.yaml", "//b.example.com/mcp", f"//me:{secret}@b.example.com/mcp?x={secret}")(project.root)
    for output_format in ("text", "markdown", "json"):
        run = kit(*GATE, "main", "--format", output_format)
        assert (run.status, secret in run.out) == (1, False)


FLOW, SKILL = "packs/flows/workflows/flows.md", f"{NOTES}/skills/notes.md"
IGNORED = "type: text  # seraph-kit: ignore[input-type]"
TWO_INPUTS = edit(FLOW, "inputs:\n", f"inputs:\n  a:\n    {IGNORED}\n  b:\n    type: number\n")
LEGACY = setting('ignore = [{ paths = ["legacy"] }]')


def copy(old, new):
    return lambda root: shutil.copytree(root / old, root / new)


# What the base has besides the catalogue, the change, the exit status, and what is said.
HISTORIES = {
    "an ignore comment moves to a line that reads the same": (
        [TWO_INPUTS],
        [edit(FLOW, f"{IGNORED}\n  b:\n    type: number", f"type: number\n  b:\n    {IGNORED}")],
        1,
        "hides `input-type`",
    ),
    "an ignore comment gets a reason": ([TWO_INPUTS], [edit(FLOW, IGNORED, f"{IGNORED} old")], 0, "0 asking"),
    "a package breaks and moves to an ignored path": (
        [LEGACY],
        [BREAK_WORKFLOW, move("packs/flows", "packs/legacy/flows")],
        1,
        "hide its error `template-path`",
    ),
    "a package moves with its hidden errors": (
        [LEGACY, write({SKILL: "No front matter."}), move(NOTES, "packs/legacy/a")],
        [move("packs/legacy/a", "packs/legacy/b")],
        0,
        "compared with packs/legacy/a/manifest.yaml",
    ),
    "a third version takes back what the second gave up": (
        [copy(NOTES, "packs/z1"), append("packs/z1/manifest.yaml", A_TOOL), edit(MANIFEST, "1.0.0", "2.0.0")],
        [copy("packs/z1", "packs/z3"), edit("packs/z3/manifest.yaml", "1.0.0", "3.0.0")],
        1,
        NEW_TOOL,
    ),
    "a manifest is repaired": (
        [ADD_TOOL, append(MANIFEST, "sumary: x\n")],
        [edit(MANIFEST, "sumary: x\n", "")],
        1,
        "could not be read at the base",
    ),
    "the settings are repaired": (
        [setting("strct = true")],
        [edit("pyproject.toml", "strct", "strict")],
        2,
        "cannot be used:\npyproject.toml: unknown key",
    ),
    "a file of dynamic dependencies grows": (
        [
            edit(PYPROJECT, 'dependencies = ["httpx>=0.27"]', 'dynamic = ["dependencies"]'),
            edit(PYPROJECT, "hatchling.build", "setuptools.build_meta"),
            append(PYPROJECT, '[tool.setuptools]\npackage-data = { "*" = ["*.json"] }\n'),
            append(PYPROJECT, 'dynamic.dependencies.file = ["requirements.txt"]\n'),
            write({f"{VOICE}/requirements.txt": "httpx\n"}),
        ],
        [append(f"{VOICE}/requirements.txt", "leftpad\n")],
        1,
        "does not cover them: `requirements.txt`",
    ),
    "only a query changes": (
        [edit(f"{SERVERS}/mcp/b.yaml", "/mcp", "/mcp?to=a")],
        [edit(f"{SERVERS}/mcp/b.yaml", "to=a", "to=b")],
        1,
        "in a part that is not shown",
    ),
    "a new package has the id of one of Seraph's own": (
        [],
        [new_package("packs/fresh"), edit("packs/fresh/manifest.yaml", "acme.fresh", "seraph.core-capabilities")],
        1,
        "comes with the host",
    ),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_a_change_is_judged_by_what_the_base_had(name, kit, project):
    earlier, edits, status, said = HISTORIES[name]
    shutil.rmtree(project.root / "packs/flows/tests")
    for change in earlier:
        change(project.root)
    project.commit()
    for change in edits:
        change(project.root)
    run = kit(*GATE, "main", "packs")
    assert (run.status, said in run.out + run.err) == (status, True), run.out + run.err


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://a.example.com:8443/mcp?x=1", True),
        ("https://a.example.com", True),
        ("https://other.org\\@a.example.com/", False),
        ("https://${config.host}.example.com/", False),
    ],
)
def test_a_policy_allows_only_a_host_that_is_certain(url, allowed):
    assert Policy(hosts=("*.example.com",)).allows(address_right(url)) == allowed


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["diff", "one"], "name two packages"),
        (["diff", "--base", "absent"], "is not in this checkout"),
        (["diff", "--base", "main", ".."], "outside the repository"),
    ],
)
def test_wrong_usage(kit, project, words, said):
    run = kit(*words)
    assert (run.status, said in run.err) == (2, True)


@pytest.mark.parametrize(
    ("laxer", "stricter"),
    [
        ({"exclude": ["a", "b"]}, {"exclude": ["a"]}),
        ({"exclude": ["a"]}, {"exclude": ["a", "!a/b"]}),
        ({"paths": ["packs/a"]}, {"paths": ["packs"]}),
        ({"paths": ["packs"]}, {}),
        ({}, {"strict": True}),
        ({"profile": "reference"}, {}),
        ({"profile": "amadeus-host"}, {"profile": "amadeus-catalog"}),
        ({"dialect": "seraph"}, {}),
        ({"installed": ["other"]}, {}),
        ({"severity": {"misspelt-key": "note"}}, {"severity": {"misspelt-key": "warning"}}),
        ({}, {"severity": {"misspelt-key": "error"}}),
        ({"ignore": [{"rules": ["misspelt-key"]}]}, {"ignore": [{"rules": ["misspelt-key"], "paths": ["a"]}]}),
        ({"ignore": [{"paths": ["a"]}]}, {}),
        ({"prompt-budget": {"tree": 9}}, {"prompt-budget": {"tree": 9, "package": 5}}),
        ({"prompt-budget": {"tree": 9}}, {"prompt-budget": {"tree": 8}}),
        ({"policy": {"hosts": ["*.a.example"]}}, {"policy": {"hosts": ["b.a.example", "*.c.a.example"]}}),
        ({"policy": {"max-risk": "medium"}}, {}),
        ({"policy": {"hosts": ["a.example"]}}, {"policy": {"hosts": ["a.example"], "network": False}}),
    ],
)
def test_which_way_a_setting_loosens(laxer, stricter):
    def loosens(old, new):
        return any(
            change.loosens
            for change in settings_changes(*(Settings("a.toml", table, Counter()) for table in (old, new)))
        )

    assert (loosens(stricter, laxer), loosens(laxer, stricter)) == (True, False)


HARMS = [
    ADD_TOOL,
    append(MANIFEST, "permissions: {network: true}\n"),
    append(MANIFEST, "permissions: {secrets: [key]}  # seraph-kit: ignore[unknown-key]\n"),
    append(MANIFEST, "permisions: {}\n"),
    write({f"{NOTES}/skills/notes.md": "No front matter."}),
    write({MANIFEST: "id: ["}),
    move(f"{NOTES}/skills/notes.md", f"{NOTES}/notes.md"),
]
FOLDERS = ["a", "node_modules", ".venv", "venv", "__pycache__", ".tox", "site-packages", "skills", "flows", "build"]
MARKERS = ["pyvenv.cfg", "conda-meta/history", "setup.py", "pyproject.toml", ".gitignore", "seraph-kit.toml"]
SETTINGS = [
    'exclude = ["*"]',
    'paths = ["packs/flows"]',
    'profile = "reference"',
    'dialect = "amadeus"',
    'ignore = [{ paths = ["packs"] }]',
    'policy = { tools = ["write_file"], network = true, max-risk = "high" }',
]


@settings(max_examples=30, phases=[Phase.generate])
@given(
    harm=st.sampled_from(HARMS),
    folders=st.lists(st.sampled_from(FOLDERS), max_size=3),
    markers=st.lists(st.tuples(st.sampled_from(MARKERS), st.integers(0, 3)), max_size=2),
    lines=st.lists(st.sampled_from(SETTINGS), max_size=2, unique=True),
)
def test_whatever_else_a_change_does_a_package_that_grows_or_breaks_fails(kit, project, harm, folders, markers, lines):
    for folder in ("packs", "seraph-kit.toml"):
        project.git("rm", "-rfq", "--ignore-unmatch", folder)
    shutil.rmtree(project.root / "packs", ignore_errors=True)
    project.git("reset", "--hard")
    harm(project.root)
    steps = ["packs", *folders, "notes"]
    if folders:
        move(NOTES, "/".join(steps))(project.root)
    for name, depth in markers:
        write({"/".join([*steps[: depth + 1], name]): "*\n" if name == ".gitignore" else ""})(project.root)
    if lines:
        write({"seraph-kit.toml": "\n".join(lines)})(project.root)
    project.git("add", "--all", "--force")
    output = json.loads(kit(*GATE, "main", "packs", "--format", "json").out)
    # Looser settings fail by themselves, which would prove nothing about the package.
    path = "/".join(steps)
    asks = [each["path"] for each in output["packages"] if each["escalations"]]
    invalid = [each["path"] for each in output["validation"]["packages"] if not each["ok"]]
    assert not output["ok"]
    assert f"{path}/manifest.yaml" in asks or path in invalid
