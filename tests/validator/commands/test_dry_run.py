"""`dry-run`, `test` and `explain TOOL`, as an author uses them."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

import seraph_schema
from seraph_validator import validate
from seraph_validator.commands.tools import all_tools
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from tests.validator.packages import write_files
from tests.validator.seraph.packages import REPOSITORY, package

READ = "{id: a, tool: read_file, arguments: {file_path: '{{ path }}'}}"
CODE = "{id: %s, tool: execute_code, arguments: {code: print(1)}%s}"
TOKEN = "ghp_" + "x7Qm2LpV9sRt4WzK8bNc3HdF6jYe1AuG5oXi"


def write(*steps, inputs="{path: {}}", more=""):
    tools = ", ".join(DEFAULT_RELEASE.tools)
    head = f"---\nname: demo\ndescription: Demo\nrequires: {{tools: [{tools}, mcp_find]}}\ninputs: {inputs}\nsteps:\n"
    write_files(
        Path(), package({"workflows/demo.md": head + "".join(f"- {step}\n" for step in steps) + f"{more}\n---\n"})
    )


@pytest.fixture
def dry_run(kit):
    return lambda *words: json.loads(kit("dry-run", ".", "--format=json", *words).out)


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ([], "its `default` is never used"),
        (["--input=n=2.0"], "must be a whole number"),
        (["--input=n=true"], "must be a whole number"),
        (["--input=n=2", "--input=m=1"], "no input `m`"),
    ],
)
def test_chat_checks_the_inputs_and_a_direct_call_does_not(dry_run, words, error):
    write("{tool: view_soul}", inputs="{n: {type: integer, default: 1}}")
    run = dry_run(*words)
    assert (run["completed"], run["calls"], run["failure"]["stage"]) == (False, [], "inputs")
    assert error in run["error"]
    assert dry_run(*words, "--direct")["completed"]


def test_a_refusal_ends_the_run_at_its_line_unless_the_step_is_stubbed(dry_run, kit):
    write(READ)
    assert dry_run("--input=path=a.pem")["error"].startswith("workflows/demo.md:7:")
    stubbed = kit("dry-run", ".", "--input=path=a.pem", "--stub=a=text")
    assert stubbed.status == 0
    assert "Without the stub: Seraph takes `a.pem` for a secret" in stubbed.out


def test_a_placeholder_result_is_not_judged_as_a_value(dry_run):
    browse = "{tool: browse_webpage, arguments: {url: '{{ steps.a.result.url }}'}}"
    write("{id: a, tool: mcp_find}", browse, inputs="{}", more="result: 'Got {{ last_result }}'")
    run = dry_run()
    assert (run["result"], run["steps"][1]["problems"]) == ("Got <result of step_2>", [])


def test_approvals_are_counted_and_a_swallowed_one_skips_its_step(dry_run, kit):
    write(CODE % ("a", ""), CODE % ("b", ""), inputs="{}")
    assert "must approve 7 times" in kit("dry-run", ".").out
    assert "approv" not in kit("dry-run", ".", "--direct").out
    write(CODE % ("a", ", continue_on_error: true"), inputs="{}", more="result: '{{ last_result }}'")
    assert dry_run("--stub=a=1")["result"] == "Error: ApprovalRequired (details redacted)"


def test_steps_that_double_each_other_meet_a_limit(kit):
    step = "{tool: mcp_find, arguments: {a: '{{ steps.step_N }}{{ steps.step_N }}'}}"
    write("{tool: mcp_find}", *(step.replace("N", str(number)) for number in range(1, 40)), inputs="{}")
    assert "limit-exceeded" in [finding.rule for finding in validate(".").findings]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--workflow=dmeo"], "did you mean `demo`?"),
        (["--stub=b=1"], "no such step"),
        (["--input=path"], "takes a name, `=` and a value"),
        (["--inputs=absent.json"], "cannot be read"),
        (["--inputs=manifest.yaml"], "is not JSON"),
        (["--input=path=a", "--save=manifest"], "cannot name a case"),
        (["--input=path=a", "--save=../a"], "cannot name a case"),
        ([f"--input=path={TOKEN}", "--save=a"], "credential"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(kit, words, said):
    write(READ)
    run = kit("dry-run", ".", *words)
    assert (run.status, Path("tests").exists()) == (2, False)
    assert said in run.err
    assert TOKEN not in run.out + run.err


@pytest.mark.parametrize("text", ["no", "2026-01-05", "a\n b \n\n", "\x1b[2J\x85研究", " ", "{{ path }}"])
def test_a_saved_run_passes_until_the_workflow_changes(kit, text):
    write(READ, more="result: '{{ last_result }}'")
    words = ("dry-run", ".", "--input=path=a.md", f"--stub=a={text}", "--save=first")
    assert "\x1b" not in kit(*words).out
    assert kit("test").status == 0
    assert "nothing is overwritten" in kit(*words).err
    write(READ.replace("'{{", "'notes/{{"), more="result: '{{ last_result }}'")
    run = kit("test")
    assert run.status == 1
    assert "-      file_path: a.md\n      +      file_path: notes/a.md" in run.out


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("inputs: {path: a.key}, stubs: {a: {returns: x}}, expect: {calls: [{step: a}]}", "+refused:"),
        ("inputs: {path: a.key}, stubs: {a: {returns: x}}, expect: {refused: [a]}", None),
        ("inputs: {path: a}, expect: {calls: []}", "+  - step: a"),
        ("inputs: {path: a}, expect: {calls: [{step: a}, {step: b}]}", "-  - step: b"),
        ("inputs: {path: a}, expect: {failure: {step: a}}", "+result:"),
        ("expect: {calls: []}", "`path` is not given"),
        ("expect: {failure: {stage: inputs, message: not given}}", None),
        ("expect: {failure: {message: other}}", "-  message: other"),
        ("inputs: {path: a}, stubs: {a: {raises: full}}, expect: {failure: {step: a}}", None),
        ("inputs: {path: a}, expect: {reslt: x}", "did you mean `result`?"),
        ("inputs: {path: a}, expect: {}", "`refused: []` asks only"),
        ("inputs: {path: 2026-01-05}, expect: {result: x}", "as a date"),
        ("inputs: {path: a}, stubs: {b: {returns: x}}, expect: {refused: []}", "no such step"),
    ],
)
def test_a_case_passes_only_if_the_run_is_as_expected(kit, case, said):
    write(READ)
    write_files(Path(), {"tests/a.yaml": f"schema_version: 1\ncases:\n- {{name: <one>, {case}}}\n"})
    run = kit("test")
    assert run.status == bool(said), run.out
    assert (said or "none failed") in run.out
    assert ElementTree.fromstring(kit("test", "--format=junit").out).get("failures") == str(run.status)


def test_a_run_without_a_case_fails_and_other_yaml_is_passed_over(kit):
    write(READ)
    write_files(Path(), {"tests/compose.yaml": "services: {}\n"})
    run = kit("test")
    assert (run.status, run.out.splitlines()[0]) == (1, "skip  tests/compose.yaml: it is not a file of workflow cases")
    write_files(Path(), {"tests/emptied.yaml": ""})
    assert "the file is empty" in kit("test").out
    Path("tests/emptied.yaml").unlink()
    assert ElementTree.fromstring(kit("test", "--format=junit").out).get("failures") == "1"


@pytest.mark.parametrize(
    ("above", "status", "said"),
    [("", 1, "bare list"), ("tests:\n", 1, "`schema_version`"), ("schema_version: 1\ncases:\n", 0, "2 cases run")],
)
def test_cases_under_a_wrong_heading_are_not_passed_over(kit, above, status, said):
    write(READ)
    case = "- {name: a, inputs: {path: a}, expect: {refused: []}}\n"
    write_files(Path(), {"tests/a.yaml": f"schema_version: 1\ncases:\n{case}", "tests/b.yaml": above + case})
    run = kit("test")
    assert run.status == status
    assert said in run.out


def test_what_the_cases_do_not_cover_is_named(kit):
    write("{tool: bash}", inputs="{}")
    cases = "schema_version: 1\ncases: [{name: a, expect: {refused: []}}]"
    write_files(Path(), {"tests/a.yaml": cases, "tests/more/b.yaml": cases})
    said = kit("test", ".", "tests/a.yaml").out
    assert "skip  tests/a.yaml: it holds no package" in said
    assert "skip  tests/more: only the files directly" in said
    assert "`seraph-kit validate` finds" in said
    assert "tests/more" in kit("test", "--format=markdown").out


def test_a_direct_call_names_the_input_that_it_drops(kit):
    write(READ)
    assert "no input `pth`" in kit("dry-run", ".", "--direct", "--input=path=a", "--input=pth=b").out


@pytest.mark.parametrize("name", ["no", "manifest"])
def test_a_new_package_has_a_case_that_passes(kit, name):
    assert "It passes" in kit("new", "pack", f"--id=acme.{name}", "--name=Notes", "--with=workflows").out
    assert "1 case run, none failed" in kit("test", "--format=markdown").out


def test_every_step_to_paste_is_sound(kit):
    tools = {name: tool for name, tool in all_tools().items() if name == tool.name and name != "clarify"}
    steps = [tool.example.removeprefix("- ").partition("\n")[2].strip() for tool in tools.values()]
    write(*steps, inputs="{value: {}}")
    assert {each.rule for each in validate(".").findings if not each.rule.startswith("undeclared-")} <= {
        "conditional-tool",
        "unapproved-risk",
    }
    assert "args_json" in kit("explain", "run_command").out


def test_the_page_and_the_schema_list_the_tools(kit):
    page = (REPOSITORY / "docs/seraph-tools.md").read_text(encoding="utf-8")
    assert page == kit("explain", "tools", "--format=markdown").out
    definitions = seraph_schema.load("seraph/workflow")["$defs"]
    for offered in (definitions["tool"], definitions["step"]["properties"]["tool"]):
        assert offered["examples"] == list(DEFAULT_RELEASE.tools)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_case_is_not_saved_through_a_link(kit, tmp_path_factory):
    write(READ)
    Path("tests").symlink_to(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    run = kit("dry-run", ".", "--input=path=a.md", "--save=first")
    assert (run.status, list(elsewhere.iterdir())) == (2, [])
    assert "`tests` is a link" in run.err
