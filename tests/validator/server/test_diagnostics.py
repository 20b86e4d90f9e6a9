"""The real server's diagnostics, through a real client."""

import json
import shutil
from pathlib import Path

from tests.validator.server.editor import editing, in_event_loop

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
