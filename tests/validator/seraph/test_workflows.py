"""Each mistake in a workflow gives one finding, and what only looks like a mistake gives none."""

import pytest

from tests.validator.seraph.packages import assert_one, findings, package

PERMISSIONS = (
    "{tools: [read_file, session_search, mcp_find, fill_template], network: true,"
    " execution_boundaries: [workspace_read, conversation_history_read, external_mcp, local_compute]}"
)
TOOLS = "requires: {tools: [read_file, session_search, mcp_find, fill_template]}"
INPUTS = (
    "inputs: {path: {}, count: {type: integer}, paths: {type: array}, options: {type: object},"
    " maybe: {required: false}, usual: {required: false, default: a.md}}"
)


def workflow(step="tool: read_file, arguments: {file_path: a}", inputs=INPUTS, requires=TOOLS, more=""):
    """The step stands between one that reads a file and one that calls a server's tool."""
    steps = ["id: first, tool: read_file, arguments: {file_path: a.md}", step, "id: last, tool: mcp_find"]
    lines = ["name: demo", "description: Demo", requires, inputs, "steps:", *(f"- {{{s}}}" for s in steps), more]
    server = {"mcp/finder.yaml": "{name: finder, url: 'https://example.com'}"}
    return package({"workflows/demo.md": "---\n" + "\n".join(lines) + "\n---\n"} | server, PERMISSIONS)


def reading(value, **parts):
    return workflow(f"tool: read_file, arguments: {{file_path: {value}}}", **parts)


@pytest.mark.parametrize(
    "files",
    [
        reading("'{{path}}/{{ inputs . usual }}/{{ count }}/{{ paths }}/{{ options.a.b }}/{{ inputs }} {}'"),
        reading("'{{ steps.first.result }}{{ steps.first.arguments.file_path }}{{ steps.first }}{{ last_result }}'"),
        reading("a", more="result: '{{ steps.step_2.tool }} {{ steps.last.result.items }}'"),
        reading("'costs ${{ count }}'"),
        reading("'{{ my path }}'", inputs="inputs: {my path: {type: any}}"),
        workflow("tool: session_search, arguments: {query: a, limit: ' {{ count }} '}, note: mine"),
        workflow("tool: session_search, arguments: {query: a}, continue_on_error: 'true'"),
        workflow("tool: mcp_find, arguments: {'{{ key }}': [1, true, 2.5]}"),
        workflow("tool: fill_template, arguments: {template: '{path}', variables: {path: '{{ path }}'}}"),
        workflow(requires=TOOLS.replace("]}", "], skills: [goal-reflection]}")),
    ],
)
def test_sound_workflows(tmp_path, files):
    assert findings(tmp_path, files) == []


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("paht", "did you mean `path`?"),
        ("inputs.absent", "declare it under `inputs`"),
        ("first.result", "write `{{ steps.first.result }}`"),
        ("path.name", "is not an `object`"),
        ("paths.0", "is not an `object`"),
        ("paths[0]", "no filters, indexes"),
        ("path | upper", "no filters"),
        ("", "empty"),
        ("steps.frist.result", "did you mean `first`?"),
        ("steps.last.result", "has not run yet"),
        ("steps.step_2.result", "has not run yet"),
        ("steps.first.output", "use `result`, `tool` or `arguments`"),
        ("steps.first.result.title", "is text"),
        ("steps.first.arguments.url", "`url`"),
    ],
)
def test_a_path_without_a_value_is_reported_once_at_its_place(tmp_path, path, words):
    found = findings(tmp_path, reading(f"'a {{{{ {path} }}}} {{{{{path} }}}}'"))
    assert_one(found, "error template-path", words)
    assert (found[0].line, found[0].excerpt.marked) == (8, f"{{{{ {path} }}}}")


@pytest.mark.parametrize(
    ("files", "expected", "words"),
    [
        (reading("'{{ a }}'", inputs="inputs: {a: {type: text}}"), "error input-type", "did you mean `string`?"),
        (reading("'{{ a }}'", inputs="inputs: {a: {type: Int}}"), "error input-type", "did you mean `integer`?"),
        (workflow(inputs="inputs: {a: {type: null}}"), "error input-type", "in quotes"),
        (workflow(inputs="inputs: {a: {type: [string]}}"), "error input-type", "`[string]` is not"),
        (reading("'{{ steps }}'", inputs="inputs: {steps: {}}"), "error reserved-input", "`steps`"),
        (workflow(inputs="inputs: {self: {}}"), "error reserved-input", "fails"),
        (workflow(inputs="inputs: {last_result: {}}"), "warning reserved-input", "hides"),
        (reading("'{{ a.b }}'", inputs="inputs: {a.b: {}}"), "error template-path", "rename the input"),
        (reading("'{{ a }}'", inputs="input: {a: {}}"), "error misspelt-key", "`inputs`"),
        (reading("'{{ a }}'", inputs="inputs: [a]"), "error wrong-type", "a mapping"),
        (reading("'{{ on }}'", inputs="inputs: {on: {}}"), "error unquoted-value", '`"on"`'),
        (workflow(inputs="inputs: {a: {required: 'no'}}"), "warning misread-flag", "takes as true"),
        (workflow(inputs="inputs: {a: {required: false, default: 9:30}}"), "warning unquoted-value", "570"),
        (
            workflow(inputs="inputs: {a: {type: integer, required: false, default: '5'}}"),
            "warning argument-type",
            "a whole number",
        ),
        (reading("1.10"), "error unquoted-value", '`"1.10"`'),
        (reading("'${{ path }}'"), "warning template-value", "remove the `$`"),
        (workflow(inputs="inputs: {a: {optional: true}}"), "warning ignored-value", "`required: false`"),
        (workflow(more="skills: [goal-reflection]"), "warning ignored-value", "under `requires`"),
        (workflow(requires=TOOLS.replace(",", "")), "error step-tool", "plain commas"),
        (workflow("id: a.b, tool: mcp_find", more="result: '{{steps.a.b.result}}'"), "error template-path", "rename"),
        (reading("null"), "error argument-type", "empty"),
        (reading("'{{ paths }}'"), "error argument-type", "is a list"),
        (reading("'${path}'"), "warning template-value", "two braces"),
        (reading("'{{ path }'"), "warning template-value", "two braces"),
        (reading("'{{ last_result.a }}'"), "error template-path", "is text"),
        (reading("'{{ path }}.key'"), "error refused-argument", "because of `.key`"),
        (reading("'token-{{ path }}.md'"), "warning refused-argument", "because of `token`"),
        (
            reading("'{{ a }}'", inputs="inputs: {a: {required: false, default: .env}}"),
            "warning refused-argument",
            "default of `a`",
        ),
        (reading("../data/a.md"), "warning refused-argument", "leads out"),
        (workflow("tool: mcp_find, arguments: {since: [2026-01-05]}"), "warning unstorable-value", "cannot log"),
        (reading("../a.md"), "error refused-argument", "leads out"),
        (reading("~/a.md"), "warning refused-argument", "as it stands"),
        (
            workflow("tool: read_file, arguments: {file_path: a.pem}, continue_on_error: true"),
            "warning refused-argument",
            "`.pem`",
        ),
        (
            workflow("tool: fill_template, arguments: {template: a, variables: '{{ steps }}'}"),
            "error unstorable-value",
            "inside itself",
        ),
        (
            workflow("tool: fill_template, arguments: {template: '{a.b}', variables: {a: '{{ path }}'}}"),
            "error refused-argument",
            "does not fit",
        ),
        (workflow(requires=TOOLS.replace("]}", "], skills: [moltbook]}")), "warning dangling-reference", "inactive"),
        (workflow("tool: mcp_find, note: a, note: b"), "warning repeated-key", "`note`"),
        (workflow("tool: mcp_find, arguments: {note: a, note: b}"), "error repeated-key", "`note`"),
        (workflow("tool: bash"), "error step-tool", "`run_command`"),
        (reading("'{{ maybe }}'"), "warning template-path", "give it a `default`"),
        (workflow("tool: mcp_find, arguments: {country: [NO]}"), "warning unquoted-value", "boolean false"),
        (workflow("tool: read_file, arguments: {path: a}"), "error step-argument", "did you mean `file_path`?"),
        (workflow("tool: read_file, arguments: {file_path: a, n: 1}"), "error step-argument", "takes `file_path`"),
        (workflow("tool: read_file"), "error step-argument", "add `file_path`"),
        (workflow("tool: read_file, with: {file_path: a}"), "error step-argument", "under `arguments`"),
        (workflow("tool: read_file, file_path: a"), "error step-argument", "under `arguments`"),
        (workflow("tool: read_file, argumnets: {file_path: a}"), "error misspelt-key", "`arguments`"),
        (workflow("tool: read_fiel, arguments: {file_path: a}"), "error step-tool", "did you mean `read_file`?"),
        (workflow(requires=TOOLS.replace("read_file", "read_fiel")), "error step-tool", "correct `read_fiel`"),
        (workflow(requires=TOOLS.replace("requires", "require")), "error misspelt-key", "`requires`"),
        (workflow(requires=TOOLS.replace("tools", "tool")), "error misspelt-key", "`tools`"),
        (workflow(requires="requires: [read_file]"), "error wrong-type", "`tools: [...]`"),
        (workflow("tool: workflow_a", requires=TOOLS.replace("[", "[workflow_a, ")), "error step-tool", "another"),
        (workflow(requires=TOOLS.replace("[", "[translate, ")), "warning unknown-tool", "never offered"),
        (workflow("id: first, tool: mcp_find"), "error repeated-id", "`first`"),
        (workflow("id: no, tool: mcp_find"), "warning ignored-value", "as unset"),
        (workflow(more="result: '{{ steps.last.status }}'"), "error template-path", "`status`"),
        (workflow(more="runtime_profile: absent"), "warning dangling-reference", "no workflow runtime"),
    ],
)
def test_one_mistake_gives_one_finding(tmp_path, files, expected, words):
    assert_one(findings(tmp_path, files), expected, words)


def test_a_warning_about_a_step_hides_no_missing_permission(tmp_path):
    files = workflow(
        "tool: clarify, arguments: {question: a}, continue_on_error: true", requires=TOOLS.replace("[", "[clarify, ")
    )
    rules = {finding.rule for finding in findings(tmp_path, files)}
    assert rules == {"refused-argument", "undeclared-tool", "undeclared-boundary"}


def test_there_are_no_conditions(tmp_path):
    conditional_step = workflow("tool: mcp_find, when: '{{ path }}'")
    assert_one(findings(tmp_path / "step", conditional_step), "warning ignored-value", "every step once")
    conditional_text = reading("'{% if path %}{{ path }}{% endif %}'")
    assert_one(findings(tmp_path / "text", conditional_text), "warning template-value", "no conditions")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("target_type: message, content: a", ["error step-argument"]),
        ("target_type: message, content: a, cron: daily", ["warning refused-argument"]),
        ("job_id: a", []),
    ],
)
def test_an_action_that_an_input_chooses_may_be_any(tmp_path, arguments, expected):
    step = f"tool: manage_scheduled_job, arguments: {{action: '{{{{ path }}}}', {arguments}}}"
    found = findings(tmp_path, workflow(step, requires=TOOLS.replace("[", "[manage_scheduled_job, ")))
    assert [f"{each.severity} {each.rule}" for each in found if not each.rule.startswith("undeclared")] == expected


@pytest.mark.parametrize(
    ("value", "count"),
    [
        ("9f2c7e41b08d4a6f" + "a35e1c97d20b8e64", 1),
        ("ghp_" + "x7Qm2LpV9sRt4WzK8bNc3HdF6jYe1AuG5oXi", 1),
        ("your-api-key-goes-here-1", 0),
        ("{{ path }}", 0),
    ],
)
def test_a_secret_that_a_step_stores_is_a_credential(tmp_path, value, count):
    step = f"tool: store_secret, arguments: {{key: tracker, value: '{value}'}}"
    found = findings(tmp_path, workflow(step, requires=TOOLS.replace("[", "[store_secret, ")))
    assert [each.rule for each in found].count("literal-credential") == count
    assert not count or value not in repr(found)
