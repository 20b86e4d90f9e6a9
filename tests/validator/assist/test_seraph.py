import pytest

from seraph_validator import validate
from seraph_validator.commands.assist import complete, definitions
from seraph_validator.core import limits
from tests.validator.assist.editing import accepted, cursor_in, followed, hovered, labels, neighbours_in
from tests.validator.packages import SKILL, rules_of, seraph_package, write_files

WORKFLOW = """\
---
name: brief
description: Write a brief.
inputs:
  topic:
    description: What it is about.
steps:
  - id: search
    tool: web_search
    arguments: {query: "{{ topic }}"}
  - id: save
    tool: write_file
    arguments:
      file_path: brief.md
      content: CONTENT
  - id: check
    tool: read_file
result: RESULT
---
"""
PACKAGE = {
    "manifest.yaml": "id: acme.notes\ncontributes:\n  skills: [skills/notes.md]\n  workflows: [workflows/brief.md]\n",
    "skills/notes.md": SKILL,
    "workflows/brief.md": WORKFLOW,
}
FORMAT_2 = """\
schema_version: 2
id: acme.base
version: 1.0.0
publisher: {name: Acme}
compatibility: {seraph: ">=2026.10.7"}
contributes: {capabilities: [notes]}
authority: {approval: always}
resources: {inference_priority: interactive_chat, max_inference_cost_microusd: 0}
data_policy: {classes: [internal]}
"""


def file(name, text):
    return PACKAGE | {name: text}


def new_workflow(front_matter):
    """Not listed, and not closed."""
    return file("workflows/new.md", f"---\n{front_matter}")


def brief(content="x", result="x"):
    return file("workflows/brief.md", WORKFLOW.replace("CONTENT", content).replace("RESULT", result))


@pytest.mark.parametrize(
    "files",
    [
        new_workflow("steps:\n  - tool: §"),
        new_workflow("requires:\n  tools: [§"),
        file("skills/new.md", "---\nrequires:\n  tools:\n    - §\n---\n"),
        file("presets/toolset/a.yaml", "include_tools: [§]"),
        file("presets/toolset/a.yaml", "exclude_tools: [§]"),
        file("manifest.yaml", "id: [broken\npermissions:\n  tools: [§"),
    ],
)
def test_tools_are_those_of_the_selected_release(files):
    assert {"read_file", "apply_workspace_patch"} <= set(labels(files))
    assert "shell_execute" not in labels(files)
    assert "apply_workspace_patch" not in labels(files, seraph_version="2026.4.10")


def test_a_key_that_the_release_lacks_is_not_offered():
    files = file("manifest.yaml", "id: a\n§")
    assert set(labels(files)) - set(labels(files, seraph_version="2026.4.10")) == {"governance"}


@pytest.mark.parametrize(
    ("files", "first"),
    [
        (file("manifest.yaml", PACKAGE["manifest.yaml"] + "permissions: {tools: [web_search, §]}"), ["write_file"]),
        (file("manifest.yaml", "permissions: {tools: [write_file], execution_boundaries: [§]}"), ["workspace_write"]),
        (new_workflow("requires:\n  tools: [§]\nsteps: [{tool: todo}]"), ["todo"]),
        (new_workflow("requires:\n  skills: [§]"), ["notes", "code-review"]),
        (file("runbooks/a.yaml", "workflow: §"), ["brief", "goal-snapshot-to-file"]),
        (file("starter-packs/a.json", '{"skills": ["notes", "§'), ["code-review"]),
    ],
)
def test_the_likeliest_come_first(files, first):
    assert labels(files)[: len(first)] == first


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (new_workflow("steps:\n  - tool: write_file\n    arguments:\n      §"), ["file_path", "content"]),
        (new_workflow("steps:\n  - arguments: {content: a, §}\n    tool: write_file"), ["file_path"]),
        (new_workflow("steps:\n  - tool: mcp_other\n    arguments:\n      §"), []),
        (
            new_workflow("steps:\n  - tool: browse_webpage\n    arguments: {action: §}"),
            ["extract", "html", "screenshot"],
        ),
        (new_workflow("inputs:\n  a: {type: boolean, default: §}"), ["true", "false"]),
        (new_workflow('description: "{{ §"'), []),
        (file("workflows/brief.md", WORKFLOW + "§"), []),
        (file("workflows/helper.py", "§"), []),
        (file("notes.yaml", "§"), []),
        (file("tests/a.yaml", "cases:\n  - workflow: §"), ["brief"]),
        (file("tests/a.yaml", "cases:\n  - inputs:\n      §"), ["topic"]),
        (file("tests/a.yaml", "cases:\n  - stubs: {save: {}, §}"), ["search", "check"]),
        (file("tests/a.yaml", "cases:\n  - expect: {calls: [{step: check, arguments: {§"), ["file_path"]),
        (file("tests/a.yaml", "services: {}\n§"), []),
    ],
)
def test_what_is_offered(files, expected):
    assert labels(files) == expected


def test_only_files_of_the_type_that_are_not_listed_are_offered():
    others = dict.fromkeys(["skills/b.md", "skills/in/c d.md", "skills/README.md", "skills/.e.md", "skills/f.py"], "")
    files = file("manifest.yaml", "contributes:\n  skills: [skills/notes.md, §]") | others
    assert labels(files) == ["skills/b.md", "skills/in/c d.md"]
    assert accepted(files, "skills/in/c d.md").endswith('[skills/notes.md, "skills/in/c d.md"]')


def test_a_template_sees_inputs_and_earlier_steps():
    assert labels(brief('"{{ §"')) == [
        "topic",
        "steps.search.result",
        "last_result",
        "inputs.topic",
        "steps.search.tool",
        "steps.search.arguments",
        "steps.search.arguments.query",
    ]
    assert "steps.check.result" in labels(brief(result='"{{ §"'))
    assert labels(new_workflow('steps:\n  - arguments: {a: "{{§')) == []


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ('"{{ to§"', '"{{ topic }}"'),
        ('"{{§"', '"{{topic}}"'),
        ('"{{ §}}"', '"{{ topic }}"'),
        ("{{ to§", "{{ topic }}"),
        ("{{§}}", "{{topic}}"),
        ("{{ § }}/{{ a }}.md  # why", "{{ topic }}/{{ a }}.md  # why"),
        ('{{ a }} is "{{ §', '{{ a }} is "{{ topic }}'),
        ("[{{ § }}, b]", "[{{ topic }}, b]"),
        ("{a: {{ a }}-{{ t§}", "{a: {{ a }}-{{ topic }}}"),
        ('"{{ §', '"{{ topic }}"'),
        ("'On {{ § }} now", "'On {{ topic }} now"),
        ("On {{ a }} and {{ x§y.z }}.", "On {{ a }} and {{ topic }}."),
        ("|\n        One\n        {{ §", "|\n        One\n        {{ topic }}"),
    ],
)
def test_a_template_is_closed_once_and_the_text_after_it_stays(typed, written):
    assert accepted(brief(typed), "topic") == brief(written)["workflows/brief.md"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (new_workflow("steps:\n  - tool: read_§file"), "Returns the text of a workspace file. Risk: low."),
        (new_workflow("steps:\n  - tool: read_§file"), "\n\n- `file_path` (string, required): The file."),
        (new_workflow("steps:\n  - tool: shell_ex§ecute"), "`shell_execute` is an older name for it."),
        (new_workflow("steps:\n  - {tool: read_file, arguments: {file_§path: a}}"), "inside the workspace"),
        (new_workflow("steps:\n  - {tool: read_file, arguments: {file_path: a§}}"), "`file_path`: string, required"),
        (brief('"{{ top§ic }}"'), "`topic`: input: string, required\n\nWhat it is about."),
        (brief('"{{ steps.search.res§ult }}"'), "step search, which calls web_search"),
        (new_workflow("requires: {skills: [no§tes]}"), "`notes`: skill of this package\n\nTidy meeting notes"),
        (file("manifest.yaml", "permissions: {execution_boundaries: [external_re§ad]}"), "`permissions.network`"),
    ],
)
def test_hover(files, words):
    assert words in hovered(files)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (brief('"{{ inputs.top§ic }}"'), [("workflows/brief.md", "topic")]),
        (brief('"{{ st§eps.search.result }}"'), [("workflows/brief.md", "search")]),
        (brief('"{{ st§eps.check.result }}"'), [("workflows/brief.md", "check")]),
        (brief(result='"{{ last_§result }}"'), [("workflows/brief.md", "check")]),
        (brief('"{{ noth§ing }}"'), []),
        (file("manifest.yaml", "contributes: {skills: [./skills/no§tes.md]}"), [("skills/notes.md", "")]),
        (file("manifest.yaml", "contributes: {skills: [skills/go§ne.md]}"), []),
        (file("runbooks/a.yaml", "workflow: br§ief"), [("workflows/brief.md", "brief")]),
        (file("skills/a.md", "---\nrequires: {tools: [workflow_br§ief]}"), [("workflows/brief.md", "brief")]),
        (file("tests/a.yaml", "cases:\n  - stubs:\n      sa§ve: {}"), [("workflows/brief.md", "save")]),
    ],
)
def test_definitions(files, expected):
    assert followed(files) == expected


def test_names_of_other_packages(tmp_path):
    seraph_package(
        tmp_path / "other",
        {"manifest.yaml": "id: acme.other\n", "skills/notes.md": SKILL.replace("notes\nd", "agenda\nd")},
    )
    seraph_package(tmp_path / "older-self", {"skills/notes.md": SKILL.replace("notes\nd", "dropped\nd")})
    files, neighbours = new_workflow("requires: {skills: [agen§da]}"), neighbours_in(tmp_path)
    assert labels(files, neighbours)[:3] == ["notes", "agenda", "code-review"]
    assert hovered(files, neighbours) == "`agenda`: skill of acme.other\n\nTidy meeting notes"
    path = f"{tmp_path.as_posix()}/other/skills/notes.md"
    assert definitions(cursor_in(files, neighbours)) == [(path, 2, 7, 2, 13)]


def test_a_long_list_is_cut_down_to_what_is_typed():
    def offered(typed):
        inputs = "".join(f"  {name}: {{}}\n" for name in ("a_zip", *(f"n{each}" for each in range(300)), "Zip"))
        found = complete(cursor_in(new_workflow(f'inputs:\n{inputs}result: "{{{{ {typed}§ }}}}"')))
        return [each.label for each in found.items], found.is_incomplete

    assert offered("") == (["a_zip", *(f"n{each}" for each in range(199))], True)
    assert offered("zi") == (["Zip", "a_zip", "inputs.a_zip", "inputs.Zip"], True)
    assert not complete(cursor_in(brief('"{{ zi§"'))).is_incomplete


def test_only_the_beginning_of_a_huge_file_is_read(monkeypatch):
    monkeypatch.setattr(limits, "ASSISTED_TOKENS", 30)
    filler = "".join(f"key{each}: 1\n" for each in range(20))
    assert labels(new_workflow(f"user_invocable: §\n{filler}")) == ["true", "false"]
    assert labels(new_workflow(f"{filler}user_invocable: §")) == []


def test_format_2_has_its_own_keys_folders_and_tools():
    files = {"manifest.yaml": FORMAT_2, "prompts/a.md": "Ask."}
    offered = labels(files | {"manifest.yaml": FORMAT_2 + "§"})
    assert "dependencies" in offered
    assert "trust" not in offered
    assert labels(files | {"manifest.yaml": "schema_version: 2\ncontributes: {prompts: [§"}) == ["prompts/a.md"]
    assert "render_markdown" in labels(files | {"workflows/a.md": "---\nsteps: [{tool: §"})
    assert "research-brief" in labels(files | {"workflows/a.md": "---\nname: §"})
    assert labels(files | {"adapters/adapter.json": '{"executor": §}'}) == ["isolated-json-v1"]
    descriptor = {"adapters/adapter.json": '{"code_entry": "ada§pter.py"}', "adapter.py": ""}
    assert followed(files | descriptor) == [("adapter.py", "")]


def test_a_completed_dependency_is_met(tmp_path):
    write_files(tmp_path / "base", {"manifest.yaml": FORMAT_2})
    neighbours = neighbours_in(tmp_path)
    manifest = FORMAT_2.replace("acme.base", "acme.top") + "dependencies:\n  - id: "
    assert labels({"manifest.yaml": manifest + "§"}, neighbours) == ["acme.base"]
    manifest += "acme.base\n    version: '*'\n    digest: "
    (digest,) = labels({"manifest.yaml": manifest + "§"}, neighbours)
    for written, is_met in ((digest, True), ("f" * 64, False)):
        write_files(tmp_path / "top", {"manifest.yaml": f"{manifest}'{written}'\n"})
        assert ("unmet-dependency" not in rules_of(validate(tmp_path))) == is_met
