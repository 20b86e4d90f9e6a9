"""The real server's diagnostics, through a real client."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound

from tests.validator.packages import SERAPH_MANIFEST, SKILL, seraph_package, write_files
from tests.validator.server.editor import editing, in_event_loop, span

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
SEVERITIES = {1: "error", 2: "warning", 3: "note"}


@in_event_loop
async def test_diagnostics_are_the_findings_of_validate_on_every_broken_example(kit, tmp_path, monkeypatch):
    folders = [shutil.copytree(each, tmp_path / each.name) for each in sorted(EXAMPLES.glob("broken/*/*"))]
    expected = set()
    for folder in folders:
        monkeypatch.chdir(folder)
        packages = json.loads(kit("validate", "--format", "json").out)["packages"]
        findings = [finding for package in packages for finding in package["findings"]]
        assert findings
        for each in findings:
            place = [each[key] and each[key] - 1 for key in ("line", "column", "end_line", "end_column")]
            # Of several lines, only the first is marked.
            if place[0] != place[2]:
                place[2:] = place[0], len((folder / each["file"]).read_text("utf-8").split("\n")[place[0]])
            message = f"{each['message']}\n{each['hint']}"
            expected.add(((folder / each["file"]).as_uri(), each["rule"], each["severity"], message, *place))
    placeless = {row[:4] for row in expected if row[4] is None}

    def shown(editor):
        rows = []
        for uri, diagnostics in editor.shown.items():
            for each in diagnostics:
                assert each.source == "seraph-kit"
                row, start, end = (uri, each.code, SEVERITIES[each.severity], each.message), *bounds(each)
                rows.append((*row, *((None,) * 4 if row in placeless else (*start, *end))))
        return sorted(rows, key=str)

    async with editing(*folders, general={"positionEncodings": ["utf-32"]}) as editor:
        assert shown(editor) == sorted(expected, key=str)
        for file in tmp_path.rglob("*.*"):
            if file.is_file():
                editor.open(file, file.read_bytes().decode("utf-8-sig", "replace"))
        await editor.settle()
        assert shown(editor) == sorted(expected, key=str)


def bounds(diagnostic):
    return [(each.line, each.character) for each in (diagnostic.range.start, diagnostic.range.end)]


@in_event_loop
async def test_an_edit_publishes_its_own_file_and_what_changed_elsewhere(tmp_path):
    first = seraph_package(tmp_path / "a") / "skills/notes.md"
    second = seraph_package(tmp_path / "b", {"manifest.yaml": "id: acme.other\n"}) / "skills/notes.md"
    seraph_package(tmp_path / "c", {"manifest.yaml": "id: acme.third\n", "skills/notes.md": "no front matter"})
    async with editing(tmp_path) as editor:
        assert await editor.codes(second) == ["name-clash"]
        editor.open(first)
        assert await editor.settle() == [first.as_uri()]
        with editor.in_one_burst():
            for letters in range(1, 11):
                editor.change(first, SKILL.replace("name: notes", "name: notes" + "s" * letters))
        assert await editor.settle() == [first.as_uri(), second.as_uri()]
        assert await editor.codes(second) == []
        editor.close(first)
        assert await editor.codes(second) == ["name-clash"]


@in_event_loop
async def test_watched_files_and_folders_that_come_and_go(tmp_path):
    one, two = seraph_package(tmp_path / "one"), seraph_package(tmp_path / "two", {"manifest.yaml": "trust: locl\n"})
    async with editing(one, workspace={"didChangeWatchedFiles": {"dynamicRegistration": True}}) as editor:
        assert editor.registered == ["workspace/didChangeWatchedFiles"]
        shutil.rmtree(one / "skills")
        editor.report(one / "skills", "Deleted")
        assert await editor.codes(one / "manifest.yaml") == ["missing-file"]
        settings = write_files(one, {"seraph-kit.toml": "[severity]\nmissing-fil = 'off'\n"}) / "seraph-kit.toml"
        editor.report(settings, "Created")
        assert await editor.codes(one / "manifest.yaml") == ["missing-file"]
        assert "did you mean `missing-file`?" in editor.shown[settings.as_uri()][0].message
        settings.write_text("[severity]\nmissing-file = 'note'\n")
        editor.report(settings, "Changed")
        await editor.settle()
        assert [SEVERITIES[each.severity] for shown in editor.shown.values() for each in shown] == ["note"]

        added, removed = ([types.WorkspaceFolder(each.as_uri(), "folder")] for each in (two, one))
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        editor.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        await editor.settle()
        assert list(editor.shown) == [(two / "manifest.yaml").as_uri()]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@in_event_loop
async def test_files_keep_the_names_by_which_the_editor_knows_them(tmp_path):
    seraph_package(tmp_path / "réal place" / "a", {"manifest.yaml": "trust: locl\n"})
    (link := tmp_path / "link #1").symlink_to(tmp_path / "réal place")
    manifest = link / "a/manifest.yaml"
    async with editing(link) as editor:
        assert list(editor.shown) == [manifest.as_uri()]
        editor.open(spelt := manifest.as_uri().replace("manifest", "m%61nifest"), manifest.read_text())
        await editor.settle()
        assert list(editor.shown) == [spelt]
        editor.change(spelt, SERAPH_MANIFEST)
        await editor.settle()
        assert editor.shown == {}


@in_event_loop
async def test_a_crlf_file_under_the_uri_that_vs_code_gives_it(tmp_path):
    """On Windows that is `file:///c%3A/...`, which Python spells `file:///C:/...`."""

    def spelt(path):
        return re.sub(r"^file:///(\w):", lambda drive: f"file:///{drive[1].lower()}%3A", path.as_uri())

    manifest = seraph_package(tmp_path / "my 包", {"manifest.yaml": "summary: 1.10\n"}) / "manifest.yaml"
    text = manifest.read_text().replace("\n", "\r\n")
    manifest.write_bytes(text.encode())
    line, uri = text.count("\n") - 1, spelt(manifest)
    async with editing(spelt(tmp_path)) as editor:
        [found] = editor.shown[uri]
        assert found.range == span(line, 9, line, 13)
        editor.open(uri, text)
        await editor.settle()
        assert editor.shown == {uri: [found]}
        action, *_ = await editor.actions(uri, found.range)
        assert uri in str(action.edit)
        editor.change(uri, '"1.10"', found.range)
        await editor.settle()
        assert editor.shown == {}


@in_event_loop
async def test_no_input_ends_it(tmp_path):
    skill = seraph_package(tmp_path / "a") / "skills/notes.md"
    others = write_files(tmp_path, {"k8s/manifest.yaml": "apiVersion: v1\nkind: Pod\n", "notes.md": "---\n[\n"})
    strangers = ["untitled:Untitled-1", "file:///c%3A/pack/manifest.yaml", "file:///a%00b", "http://[", "git:/a?b", ""]
    strangers += [others / "k8s/manifest.yaml", others / "notes.md"]
    async with editing(tmp_path) as editor:
        for each in strangers:
            editor.open(each, "apiVersion: v1\nkind: Pod\n")
            editor.change(each, "# A comment\n", span(0, 0))
            editor.save(each)
            editor.report(each, "Deleted")
            answers = [await ask(each, 0, 1) for ask in (editor.complete, editor.hover, editor.definitions)]
            assert [*answers, await editor.actions(each, span(0, 0))] == [None] * 4
        editor.change(skill, "never opened")
        editor.close(skill)
        assert await editor.settle() == []

        bodies = [b"{", b"\xff\xfe\x00", b"[]", b"null", b'{"jsonrpc": "2.0"}', b"[" * 100_000]
        bodies.append(b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"secret": 1}}')
        for body in bodies:
            editor.send_bytes(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        editor.send_bytes(b"no header\r\n\r\nContent-Length: 99999999999999999999999\r\n\r\n")
        nowhere = SimpleNamespace(line=-1, character=0)
        with pytest.raises(JsonRpcInvalidParams):
            await editor.protocol.send_request_async(
                "textDocument/hover", types.HoverParams(types.TextDocumentIdentifier("a"), nowhere)
            )
        with pytest.raises(JsonRpcMethodNotFound):
            await editor.protocol.send_request_async("no/such/method", {})
        # The answer is sent before the line in the log.
        await editor.settle()
        assert editor.logged
        assert not any("secret" in each for each in editor.logged)
        editor.logged.clear()

        editor.open(skill, SKILL.replace("Group", "\ud83d Group"))
        assert await editor.codes(skill) == []
        far = 2**31 - 1
        editor.change(skill, "More.", span(far, far, 99, 0))
        for ask in (editor.complete, editor.hover, editor.definitions):
            await ask(skill, far, far)
            await ask(skill, 1, far)
        assert not await editor.actions(skill, span(far, 0, 0, far))
        editor.change(skill, SKILL + "é" * 5_000_000)
        assert await editor.codes(tmp_path / "a/manifest.yaml") == ["limit-exceeded"]
        assert not await editor.definitions(skill, 1, 1)
        editor.change(skill, SKILL)
        # Windows cannot delete the folder while the server works in it.
        await editor.settle()
        shutil.rmtree(tmp_path)
        editor.save(skill)
        assert await editor.codes(skill) == []


def test_without_the_extra_it_says_what_to_install(kit, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    status, out, err = kit("server", "--stdio")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert 'pip install "seraph-kit[lsp]"' in err
