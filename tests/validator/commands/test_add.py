import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from seraph_validator import validate
from seraph_validator.commands import add
from tests.validator.commands.trees import manifest_of, snapshot
from tests.validator.packages import (
    SERAPH_MANIFEST,
    STARTERS,
    amadeus_package,
    rules_of,
    scaffold,
    seraph_package,
    write_files,
)

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
TYPES = [(dialect, key) for dialect, keys in STARTERS.items() for key in keys]


def serious(folder):
    return [(each.rule, each.message) for each in validate(folder).findings if each.severity != "note"]


def assert_refused(kit, folder, said, *words):
    before = snapshot(folder)
    run = kit("add", *words)
    assert (run.status, run.out) == (2, "")
    assert said in run.err
    assert snapshot(folder) == before


@pytest.mark.parametrize(("dialect", "key"), TYPES)
def test_every_type_can_be_added_to_a_new_package(kit, tmp_path, dialect, key):
    folder = write_files(tmp_path / "notes", scaffold("acme.notes", "Notes", dialect=dialect))
    before = snapshot(folder)
    assert kit("add", key, "day-plan", "--package", folder).status == 0
    assert serious(folder) == []
    assert snapshot(folder) != before
    assert_refused(kit, folder, "choose another", key, "day-plan", "--package", folder)


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("[sa][em]*/*/")), ids=lambda path: path.name)
def test_every_type_can_be_added_to_every_example(kit, tmp_path, example):
    refused = {}
    for key in STARTERS[example.parent.name]:
        # Python must be able to import a plain folder that gets code.
        folder = shutil.copytree(example, tmp_path / key / example.name.replace("-", "_"))
        if (run := kit("add", key, "one-more", "--package", folder)).status:
            refused[key] = run.err
        assert serious(folder) == serious(example)
    assert list(refused) == {"journal-memory": ["memory"]}.get(example.name, []), refused


def test_the_manifest_keeps_its_comments_order_indentation_and_line_ends(kit, tmp_path):
    head = "# Ours.\n" + SERAPH_MANIFEST.partition("contributes:")[0]
    before = "permissions:\n    tools:\n    - 'todo'  # why\ncontributes:\n    skills:\n    - skills/notes.md\n# End.\n"
    seraph_package(tmp_path, {"manifest.yaml": (head + before).replace("\n", "\r\n").encode()})
    assert kit("add", "mcp-server", "search").status == 0
    after = before.replace("# End.", "    mcp_servers:\n    - mcp/search.yaml\n# End.").replace(
        "contributes:", "    execution_boundaries:\n    - external_mcp\n    network: true\ncontributes:"
    )
    assert (tmp_path / "manifest.yaml").read_bytes() == (head + after).replace("\n", "\r\n").encode()
    assert b"\r\n" in (tmp_path / "mcp/search.yaml").read_bytes()


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_a_json_manifest_keeps_its_layout(kit, tmp_path, indent):
    folder = amadeus_package(tmp_path / "notes")
    file = folder / "amadeus-extension.json"
    file.write_bytes(json.dumps(json.loads(file.read_bytes()), indent=indent).encode())
    for words in (("skills", "agenda"), ("memory", "diary"), ("observer", "log"), ("mcp_server", "wiki")):
        assert kit("add", *words, "--package", folder).status == 0
    fields = json.loads(file.read_bytes())
    assert file.read_bytes().decode() == json.dumps(fields, indent=indent)
    assert fields["runtime"] == {"kind": "python", "requires_python": ">=3.10", "entry": "notes:extension"}
    assert list(fields["config"]) == ["wiki_url", "wiki_token"]
    assert len(fields["permissions"]["host"]) == 3


@pytest.mark.slow
def test_added_handlers_run(kit, tmp_path):
    write_files(tmp_path, scaffold("acme.notes", "Notes", ["voice_backend"], dialect="amadeus"))
    for words in (("voice_backend", "deep-voice"), ("asr", "ears"), ("memory", "diary"), ("observer", "log")):
        assert kit("add", *words).status == 0
    command = [sys.executable, "-m", "seraph_conformance", "try", ".", "remember", "I like tea."]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    entry = (tmp_path / "src/acme_notes/__init__.py").read_text()
    assert 'extension.tts("deep-voice")(deep_voice.synthesize)\n' in entry
    assert 'extension.context_source("diary", memory=diary.store)(diary.recall)\n' in entry


@pytest.mark.parametrize(("dialect", "inside"), [("seraph", "skills"), ("amadeus", "src/acme_notes/skills")])
def test_the_package_is_found_from_a_folder_inside_it(kit, tmp_path, monkeypatch, dialect, inside):
    options = {"wheel": True} if dialect == "amadeus" else {}
    write_files(tmp_path, scaffold("acme.notes", "Notes", dialect=dialect, **options))
    monkeypatch.chdir(tmp_path / inside)
    assert kit("add", "skill", "agenda").status == 0
    assert list(Path().glob("agenda*"))
    assert add.find_package(None).root == "/".join([".."] * len(inside.split("/")))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("skil", "agenda"), "did you mean `skills`?"),
        (("skill", "My Agenda"), "as in `my-agenda`"),
        (("skill", "../agenda"), "cannot be a name"),
        (("skill", ""), "cannot be a name"),
        (("skill", "a" * 49), "the limit is 48"),
        (("skill", "nul"), "Windows"),
        (("skill", "notes"), "`skills/notes.md` is already the skill"),
        (("skill", "draft"), "nothing is overwritten"),
        (("workflow", "manifest"), "Seraph itself uses"),
        (("skill", "agenda", "--package", "skills"), "holds no package"),
    ],
)
def test_a_wrong_argument_changes_nothing(kit, tmp_path, words, said):
    seraph_package(tmp_path, {"skills/draft.md": "Mine."})
    assert_refused(kit, tmp_path, said, *words)


def test_outside_a_package_the_option_is_named(kit, tmp_path):
    seraph_package(tmp_path / "below")
    assert_refused(kit, tmp_path, "--package", "skill", "agenda")


def test_a_manifest_with_errors_is_left_alone(kit, tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": "trust: [\n"})
    assert_refused(kit, tmp_path, "seraph-kit validate", "skill", "agenda")


def test_format_2_is_refused(kit, tmp_path):
    cases = json.loads((EXAMPLES.parent / "vectors/seraph/2026.11.23/format-2.json").read_bytes())["cases"]
    write_files(tmp_path, next(case for case in cases if case["valid"])["files"])
    assert_refused(kit, tmp_path, "format 2", "skill", "agenda")


def test_code_is_refused_for_a_folder_that_python_cannot_import(kit, tmp_path):
    folder = amadeus_package(tmp_path / "my-notes")
    assert_refused(kit, folder, "rename the folder to `my_notes`", "observer", "log", "--package", folder)


def test_an_addition_that_would_bring_a_finding_is_refused(kit, tmp_path):
    files = scaffold("acme.notes", "Notes", ["theme"], dialect="amadeus", wheel=True)
    write_files(tmp_path, files | {"pyproject.toml": files["pyproject.toml"] + 'exclude = ["*.md"]\n'})
    assert_refused(kit, tmp_path, "nothing was written, since", "skill", "agenda")


def test_a_signed_package_is_told_its_new_digest(kit, tmp_path):
    write_files(tmp_path, scaffold("acme.notes", "Notes", trust="verified"))
    assert "sign the package again" in kit("add", "skill", "agenda").out
    assert "skills/agenda.md" in manifest_of(tmp_path)["contributes"]["skills"]
    assert "bad-signature" in rules_of(validate(tmp_path))


def test_a_failed_write_takes_back_the_earlier_ones(kit, tmp_path, monkeypatch):
    write_files(tmp_path, scaffold("acme.notes", "Notes", ["voice_backend"], dialect="amadeus"))
    replace = os.replace

    def full_disk(source, target):
        if target.endswith(".py"):
            raise OSError(28, "No space left on device", target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    assert_refused(kit, tmp_path, "No space left", "observer", "log")


def test_a_refusal_names_the_mistake_and_the_package(kit, tmp_path):
    folder = write_files(tmp_path / "notes", scaffold("acme.notes", "Notes"))
    assert_refused(kit, folder, "as in `resume`", "skill", "Résumé", "--package", "notes")
    manifest = folder / "manifest.yaml"
    manifest.write_text(manifest.read_text().replace("contributes:\n", "contributes:\n  workflows:\n"))
    said = "`contributes.workflows` must be a list, but it is empty\nrun `seraph-kit validate` on `notes`"
    assert_refused(kit, folder, said, "workflow", "daily", "--package", "notes")
    manifest.write_text(manifest.read_text().replace("workflows:", "workflows:  # seraph-kit: ignore[wrong-type]"))
    assert_refused(kit, folder, "the manifest has errors\n", "workflow", "daily", "--package", "notes")
