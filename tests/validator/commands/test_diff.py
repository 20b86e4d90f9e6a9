import json

import pytest
from hatchling.builders.wheel import WheelBuilder
from markdown_it import MarkdownIt

from seraph_validator.commands.diff import compare_paths, relation
from tests.validator.commands.trees import skill
from tests.validator.packages import AMADEUS_MANIFEST, amadeus_package, scaffold, seraph_package, write_files

NEXT = "version: 1.1.0\n"
SERVER = {"id": "s", "contract": "amadeus.mcp-server/v0", "transport": "http", "url": "https://a.example/mcp"}


@pytest.fixture
def seraph_pair(tmp_path):
    def build(old, new):
        for name, files in (("old", old), ("new", new)):
            seraph_package(tmp_path / name, {"manifest.yaml": files} if isinstance(files, str) else files)

    return build


@pytest.fixture
def amadeus_pair(tmp_path):
    def build(old, new):
        for name, fields in (("old", old), ("new", {"version": "1.1.0"} | new)):
            amadeus_package(tmp_path / name, {"amadeus-extension.json": json.dumps(fields)})

    return build


@pytest.fixture
def edited(tmp_path):
    """A scaffold of one type, and its next version with one text replaced."""

    def build(type_key, old, new):
        files = scaffold("acme.notes", "Notes", [type_key])
        write_files(tmp_path / "old", files)
        write_files(tmp_path / "new", {p: t.replace(old, new).replace("0.1.0", "0.2.0") for p, t in files.items()})

    return build


def codes(output):
    return [notice["code"] for notice in output["notices"]]


def disclosing(**lists):
    return {"permissions": {"os": lists}}


def reading(path, access="read"):
    return disclosing(filesystem=[{"path": path, "access": access}])


@pytest.mark.parametrize(
    ("old", "new", "plan", "notices"),
    [
        ("", "", "up_to_date", []),
        ("", NEXT, "update", []),
        ("", "summary: More\n", "update", ["version-unchanged"]),
        ("version: 1.10.0\n", "version: 1.9.0\n", "downgrade", ["downgrade"]),
        ("", "id: acme.other\n", "install", ["id-changed"]),
        ("trust: bundled\n", NEXT, "override", ["trust-changed"]),
    ],
)
def test_the_plan(kit, kit_json, seraph_pair, old, new, plan, notices):
    seraph_pair(old, new)
    output = kit_json("diff", "old", "new")
    assert (output["plan"], codes(output)) == (plan, notices)
    assert kit("diff", "old", "new", "--fail-on-escalation").status == 0


def test_either_package_may_be_absent(kit_json, seraph_pair):
    seraph_pair("id: seraph.core-capabilities\n", "permissions: {network: true}\n")
    added, removed = compare_paths(None, "new"), compare_paths("new/manifest.yaml", None)
    assert (added.plan, added.escalations, len(added.added)) == ("install", ("New network access.",), 1)
    assert (removed.plan, removed.escalations, removed.changed, removed.id) == ("remove", (), True, "acme.notes")
    assert kit_json("diff", "-", "old")["plan"] == "override"


@pytest.mark.parametrize(
    ("permission", "said"),
    [
        ("tools: [todo]", "New tool `todo`."),
        ("execution_boundaries: [workspace_read]", "New boundary `workspace_read`."),
        ("network: true", "New network access."),
        ("secrets: [key]", "New secret `key`."),
        ("env: [HOME]", "New environment variable `HOME`."),
        ("data_access: [mail]", "New data access `mail`."),
        ("mutation_rights: [mail]", "New mutation right `mail`."),
    ],
)
def test_a_new_permission_escalates_and_giving_it_up_does_not(kit, seraph_pair, permission, said):
    seraph_pair("", f"{NEXT}permissions:\n  {permission}\n")
    run = kit("diff", "old", "new", "--fail-on-escalation")
    assert (run.status, said in run.out) == (1, True)
    assert kit("diff", "old", "new").status == 0
    back = kit("diff", "new", "old", "--fail-on-escalation")
    assert (back.status, "No longer asks for" in back.out) == (0, True)


def test_using_a_tool_that_was_only_declared_raises_the_risk(kit_json, seraph_pair):
    granted = "permissions:\n  tools: [execute_code]\n  execution_boundaries: [sandbox_execution]\n"
    seraph_pair(granted, {"manifest.yaml": NEXT + granted, "skills/notes.md": skill("execute_code")})
    output = kit_json("diff", "old", "new")
    assert output["escalations"] == ["The risk rises from low to high."]
    assert [part["name"] for part in output["contributions"]["changed"]] == ["notes"]


def test_granting_what_was_missing_escalates(kit_json, seraph_pair):
    files = {"skills/notes.md": skill("todo")}
    seraph_pair(files, files | {"manifest.yaml": NEXT + "permissions:\n  tools: [todo]\n"})
    output = kit_json("diff", "old", "new")
    assert (output["escalations"], codes(output)) == (
        ["New tool `todo`, for the skill `skills/notes.md`."],
        ["invalid"],
    )
    assert output["permissions"]["removed"] == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("mcp.example.com", "other.example.com", "`https://other.example.com/mcp`"),
        ("vault:notes_key", "AWS_KEY", "`AWS_KEY`"),
    ],
)
def test_a_server_that_goes_elsewhere_or_sends_more_escalates(kit_json, edited, old, new, said):
    edited("mcp_servers", old, new)
    escalation, use = kit_json("diff", "old", "new")["escalations"]
    assert said in escalation
    assert use.startswith("New use of a secret")


@pytest.mark.parametrize("type_key", ["mcp_servers", "managed_connectors", "messaging_connectors"])
def test_a_renamed_connector_is_pointed_out(kit_json, edited, type_key):
    edited(type_key, "name: notes", "name: memos")
    output = kit_json("diff", "old", "new")
    assert codes(output) == ["connector-renamed"]
    assert "`notes` is renamed to `memos`" in output["notices"][0]["message"]
    assert [[part["name"] for part in output["contributions"][key]] for key in ("removed", "added")] == [
        ["notes"],
        ["memos"],
    ]


@pytest.mark.parametrize(("required", "notices"), [("true", ["new-required-config"]), ("false", [])])
def test_new_config_is_pointed_out_if_it_is_required(kit_json, edited, required, notices):
    edited("node_adapters", "input: url", f"input: url\n  - {{key: room, label: Room, required: {required}}}")
    assert codes(kit_json("diff", "old", "new")) == notices


@pytest.mark.parametrize(
    ("old", "new", "escalates"),
    [
        ({}, {"permissions": {"host": [{"capability": "presentation:notify", "reason": "r"}]}}, True),
        ({}, {"config": {"key": {"type": "string", "title": "Key", "secret": True}}}, True),
        ({}, {"contributes": AMADEUS_MANIFEST["contributes"] | {"mcp_server": [SERVER]}}, True),
        ({}, disclosing(process=["git"]), True),
        (disclosing(network=["a.example"]), disclosing(network=["*"]), True),
        (disclosing(network=["*.a.example"]), disclosing(network=["nota.example"]), True),
        (disclosing(network=["*.a.example"]), disclosing(network=["api.a.example"]), False),
        (disclosing(network=["*"]), disclosing(process=["git"]), True),
        (reading("~/a"), reading("~/a", "read_write"), True),
        (reading("~/a"), reading("~/ab"), True),
        (reading("~/a"), reading("~/a/../b"), True),
        (reading("~/a", "read_write"), reading("~/a/b"), False),
        ({}, {"description": "Better."}, False),
    ],
)
def test_amadeus_escalations(kit, amadeus_pair, old, new, escalates):
    amadeus_pair(old, new)
    assert kit("diff", "old", "new", "--fail-on-escalation").status == escalates


def test_an_amadeus_setting_needs_the_user_only_without_a_default(kit_json, amadeus_pair):
    field = {"type": "string", "title": "T", "required": True}
    amadeus_pair({}, {"config": {"asked": field, "given": field | {"default": "x"}}})
    [notice] = kit_json("diff", "old", "new")["notices"]
    assert "`asked`" in notice["message"]


def test_semantic_versions_are_in_the_order_of_their_specification():
    order = ["1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-alpha.beta", "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0", "1.10.0"]
    assert {relation(order[i], order[i + 1], "amadeus") for i in range(len(order) - 1)} == {"upgrade"}
    assert relation("1.0.0+a", "1.0.0+b", "amadeus") == "same"


def test_package_text_stays_text_in_markdown_and_on_a_terminal(kit, seraph_pair):
    token = "ghp_" + "a1B2c3D4" * 4
    names = ["<img src=x>", "` [a](http://x) `` <b>", "a`<i>", "\x1b[2J\n# Big", "##[error]", token]
    seraph_pair("", f"{NEXT}permissions:\n  secrets: {json.dumps(names)}\n")
    page = MarkdownIt("commonmark").render(kit("diff", "old", "new", "--format=markdown").out)
    assert not any(raw in page for raw in ("<img", "<a ", "<b>", "<i>", "<h1", "\x1b", token))
    assert page.count("<li>New secret") == len(names)
    assert not any(raw in kit("diff", "old", "new").out for raw in ("\x1b", "##[", token))
    assert token not in kit("diff", "old", "new", "--format=json").out


@pytest.mark.parametrize(
    ("paths", "said"),
    [
        (["old", "absent"], "does not exist"),
        (["old", "broken"], "broken/manifest.yaml:1"),
        (["old", "."], "more than one package"),
        (["old", "other"], "cannot be compared"),
        (["-", "-"], "nothing to compare"),
    ],
)
def test_what_cannot_be_compared_never_passes(kit, tmp_path, paths, said):
    seraph_package(tmp_path / "old")
    amadeus_package(tmp_path / "other")
    write_files(tmp_path, {"broken/manifest.yaml": "id: ["})
    run = kit("diff", *paths)
    assert (run.status, said in run.err) == (2, True)


def test_a_project_equals_its_wheel_but_not_a_project_or_wheel_with_other_dependencies(kit_json, tmp_path):
    files = scaffold("acme.notes", "Notes", ["voice_backend"], dialect="amadeus")
    depending = files["pyproject.toml"].replace("[project]\n", '[project]\ndependencies = ["numpy"]\n')
    write_files(tmp_path / "old", files)
    write_files(tmp_path / "new", files | {"pyproject.toml": depending})
    old_wheel, new_wheel = (
        next(WheelBuilder(str(tmp_path / name)).build(versions=["standard"])) for name in ("old", "new")
    )
    assert kit_json("diff", old_wheel, "old")["plan"] == "up_to_date"
    assert (
        codes(kit_json("diff", "old", "new")) == codes(kit_json("diff", old_wheel, new_wheel)) == ["version-unchanged"]
    )


WINDOWS = "sys_platform == 'win32'"


@pytest.mark.parametrize(
    ("old", "new", "escalates"),
    [
        (f"a; {WINDOWS}", "a", True),
        (f"a; {WINDOWS}", "a; sys_platform != 'darwin'", True),
        (f"a; {WINDOWS}", f"a; {WINDOWS} and os_name == 'nt' or os_name == 'posix'", True),
        (f"a; {WINDOWS} and os_name == 'nt'", f"a; {WINDOWS}", True),
        ("a", f"b; {WINDOWS}", True),
        (f"a>=1; {WINDOWS}", 'A>=2 ;sys_platform=="win32"', False),
        (f"a; {WINDOWS}", f"a; os_name == 'nt' and {WINDOWS}", False),
        ("a", f"a; {WINDOWS}", False),
        ('{version = "1", platform = "win32"}', '{version = "1"}', True),
        (f'{{version = "1", markers = "{WINDOWS}"}}', '{version = "1"}', True),
        ('{version = "1", python = "<3.11"}', '{version = "2", python = "<3.11"}', False),
    ],
)
def test_a_wider_environment_marker_is_an_escalation(tmp_path, old, new, escalates):
    files = scaffold("acme.notes", "Notes", ["voice_backend"], dialect="amadeus")
    for name, line in (("old", old), ("new", new)):
        text = files["pyproject.toml"].replace("[project]\n", f"[project]\ndependencies = [{json.dumps(line)}]\n")
        if line.startswith("{"):
            text = f"{files['pyproject.toml']}\n[tool.poetry.dependencies]\na = {line}\n"
        write_files(tmp_path / name, files | {"pyproject.toml": text})
    change = compare_paths(str(tmp_path / "old"), str(tmp_path / "new"))
    assert [each.startswith("New dependency") for each in change.escalations] == ([True] if escalates else [])
