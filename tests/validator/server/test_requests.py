"""Completion, hover, definitions and code actions, as the real server sends them."""

import re

from lsprotocol import types

from seraph_validator.core import limits
from tests.validator.packages import SKILL, seraph_package
from tests.validator.server.editor import editing, in_event_loop, span

MARKDOWN = {
    "completion": {"completionItem": {"documentationFormat": ["markdown"]}},
    "hover": {"contentFormat": ["markdown", "plaintext"]},
}
WORKFLOW = """\
---
name: tidy
description: Tidy a file
requires: {tools: [read_file], skills: [notes]}
inputs: {path: {description: A file}}
steps:
  - {id: read, arguments: {file_path: "😀 {{ path }}"}, tool: read_file}
---

Tidies.
"""
PERMISSIONS = "permissions:\n  tools: [read_file]\n  execution_boundaries: [workspace_read]\n"


def workflow_package(root, permissions=PERMISSIONS):
    manifest = f"id: acme.tidy\ncontributes:\n  workflows: [workflows/tidy.md]\n{permissions}"
    seraph_package(root, {"manifest.yaml": manifest, "workflows/tidy.md": WORKFLOW})
    (root / "skills/notes.md").unlink()
    return root / "workflows/tidy.md"


def at(text, word):
    """The line and the UTF-16 column of a word's last occurrence."""
    lines = re.split("\r\n|\n", text[: text.rindex(word)])
    return len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2


def applied(text, edits):
    lines = [line.encode("utf-16-le") for line in re.findall(".*\n|.+", text)]
    data = b"".join(lines)
    for edit in reversed(edits):
        start, end = (sum(map(len, lines[: p.line])) + 2 * p.character for p in (edit.range.start, edit.range.end))
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


@in_event_loop
async def test_completion_hover_and_definition(tmp_path):
    file, skill = workflow_package(tmp_path / "tidy"), seraph_package(tmp_path / "notes") / "skills/notes.md"
    async with editing(tmp_path, textDocument=MARKDOWN) as editor:
        assert "{" in editor.server.completion_provider.trigger_characters
        editor.open(file, text := WORKFLOW.replace("tool: read_file", "tool: read_fi").replace("\n", "\r\n"))
        line, column = at(text, "read_fi")
        [item] = [each for each in (await editor.complete(file, line, column + 7)).items if each.label == "read_file"]
        assert applied(text, [item.text_edit]) == WORKFLOW.replace("\n", "\r\n")
        assert (item.kind, item.documentation.kind) == (types.CompletionItemKind.Function, types.MarkupKind.Markdown)

        [code] = await editor.codes(file)
        assert f"**{code}**" in (await editor.hover(file, line, column + 1)).contents.value
        found = await editor.hover(file, *at(text, "read_file]"))
        assert "file_path" in found.contents.value
        assert found.range == span(3, 19, 3, 28)

        [place] = await editor.definitions(file, *at(text, "path }}"))
        assert (place.uri, place.range.start.line) == (file.as_uri(), 4)
        editor.open(skill, SKILL.replace("---\n", "---\n# unsaved\n", 1))
        [place] = await editor.definitions(file, *at(text, "notes"))
        assert (place.uri, place.range.start.line) == (skill.as_uri(), 2)

        editor.change(file, text := WORKFLOW.replace("---\n\n", "result: {{ pa }}😀\n---\n\n"))
        line, column = at(text, " }}")
        found = await editor.complete(file, line, column)
        # Neovim keeps what follows the cursor, whatever the range.
        assert found.items[0].text_edit.range == span(line, column - 2, line, column)
        editor.change(file, text := applied(text, [found.items[0].text_edit]))
        quoting, *_ = await editor.actions(file, span(line, column), ["quickfix"])
        assert 'result: "{{ path }}😀"\n' in applied(text, quoting.edit.changes[file.as_uri()])
        assert not found.is_incomplete
        editor.change(file, text := WORKFLOW.replace("inputs: {", "inputs: {" + ": {}, a".join(map(str, range(200)))))
        assert (await editor.complete(file, *at(text, "path }}"))).is_incomplete

        for words, is_offered in (("    ", False), ("user_invocable: ", True)):
            editor.change(skill, f"---\n{words}\n---\n")
            context = types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, " ")
            assert bool(await editor.complete(skill, 1, len(words), context)) == is_offered


@in_event_loop
async def test_code_actions_for_a_plain_client(tmp_path):
    file, manifest = workflow_package(tmp_path / "tidy", permissions=""), tmp_path / "tidy/manifest.yaml"
    seraph_package(tmp_path / "notes")
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    async with editing(tmp_path) as editor:
        editor.open(file)
        await editor.settle()
        [(uri, [first, *_])] = editor.shown.items()
        actions = await editor.actions(uri, first.range)
        assert (actions[0].kind, actions[0].is_preferred, *actions[0].diagnostics) == ("quickfix", True, first)
        assert actions[-1].kind == "source.fixAll.seraph-kit"
        assert {each.kind for each in await editor.actions(uri, first.range, ["quickfix"])} == {"quickfix"}
        assert not await editor.actions(uri, first.range, ["refactor", "source.fix"])

        [fix_all] = await editor.actions(file, span(0, 0), ["source.fixAll"])
        fixed = applied(manifest.read_bytes().decode(), fix_all.edit.changes[manifest.as_uri()])
        assert fixed.count("\n") == fixed.count("\r\n") > manifest.read_bytes().count(b"\n")
        editor.open(manifest, fixed)
        await editor.settle()
        assert editor.shown == {}

        editor.change(file, text := WORKFLOW.replace("{{ path }}", "{{ paht }}"))
        content = (await editor.hover(file, *at(text, "paht"))).contents
        assert content.kind == types.MarkupKind.PlainText
        assert content.value.startswith(f"{(await editor.codes(file))[0]} (")


@in_event_loop
async def test_a_guess_and_an_ignore_comment_name_the_version_that_they_edit(tmp_path):
    file = workflow_package(tmp_path / "tidy")
    seraph_package(tmp_path / "notes")
    async with editing(tmp_path, workspace={"workspaceEdit": {"documentChanges": True}}) as editor:
        editor.open(file, text := WORKFLOW.replace("{{ path }}", "{{ paht }}"))
        [code], version = await editor.codes(file), editor.version
        results = []
        for action in await editor.actions(file, span(*at(text, "- {id")), ["quickfix"]):
            [change] = action.edit.document_changes
            assert (change.text_document.uri, change.text_document.version) == (file.as_uri(), version)
            results.append(applied(text, change.edits))
        assert results == [WORKFLOW, text.replace("read_file}\n", f"read_file}}  # seraph-kit: ignore[{code}]\n")]
        editor.change(file, results[1])
        assert await editor.codes(file) == []

        # Each offer is tried on the whole package, which would take too long in a huge one.
        editor.change(file, text + "\n" * (limits.LINES.most // 3))
        assert await editor.codes(file) == [code]
        assert not await editor.actions(file, span(*at(text, "- {id")))
