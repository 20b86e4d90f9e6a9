import json
import shutil
import zipfile

import pytest

from seraph_validator import validate
from seraph_validator.cli import fix
from tests.validator.commands.trees import manifest_of, skill, snapshot
from tests.validator.packages import (
    SERAPH_MANIFEST,
    SKILL,
    amadeus_package,
    rules_of,
    scaffold,
    seraph_package,
    write_files,
)

SEARCHING = {"skills/notes.md": skill("web_search")}
NEEDED = "  tools: [web_search]\n  execution_boundaries: [external_read]\n  network: true\n"
TOKEN = "ghp_" + "a1B2c3D4" * 4


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "permissions:\n" + NEEDED),
        ("permissions:  # none yet\n", "permissions:  # none yet\n" + NEEDED),
        ("# The end.\n", "permissions:\n" + NEEDED + "# The end.\n"),
        (
            "permisions:\n  network: true  # why\n",
            "permissions:\n  network: true  # why\n" + NEEDED.replace("  network: true\n", ""),
        ),
        (
            "permissions: {}\n",
            "permissions: {tools: [web_search], execution_boundaries: [external_read], network: true}\n",
        ),
        (
            "permissions:\n    tools:\n    - 'todo'  # a list\n\n    # Set by us.\n    network: true\nsummary: Hi\n",
            "permissions:\n    tools:\n    - 'todo'  # a list\n    - 'web_search'\n"
            "\n    # Set by us.\n    network: true\n"
            "    execution_boundaries:\n    - external_read\nsummary: Hi\n",
        ),
        (
            "permissions:\n  network: true\n  tools: [\n    todo  # one\n  ]\n  execution_boundaries: [\n    x,\n  ]",
            "permissions:\n  network: true\n  tools: [\n    todo,  # one\n    web_search\n  ]\n"
            "  execution_boundaries: [\n    x,\n    external_read,\n  ]",
        ),
        ("description: |\n  Text\n  # heading\n", "description: |\n  Text\n  # heading\npermissions:\n" + NEEDED),
        ("description: |\n  No line end", "permissions:\n" + NEEDED + "description: |\n  No line end"),
    ],
)
def test_permissions_are_added_in_the_files_own_style(kit, tmp_path, before, after):
    write_files(tmp_path, SEARCHING | {"manifest.yaml": SERAPH_MANIFEST + before})
    assert kit("validate", "--fix").status == 0
    assert (tmp_path / "manifest.yaml").read_text() == SERAPH_MANIFEST + after


def test_a_manifest_written_as_json_stays_json(kit, tmp_path):
    fields = manifest_of(seraph_package(tmp_path, SEARCHING))
    (tmp_path / "manifest.yaml").write_text(json.dumps(fields, indent=2))
    kit("validate", "--fix")
    assert json.loads((tmp_path / "manifest.yaml").read_text())["permissions"]["network"] is True


def test_one_run_mends_what_earlier_mistakes_hid_and_names_every_fix(kit, tmp_path):
    manifest = SERAPH_MANIFEST.replace("1.0.0", "1.10").replace("Acme Notes", "Acme: Notes")
    text = "\ufeff" + skill("web_search").replace("Tidy notes", "Use when: tidying").replace("requires", "requries")
    write_files(tmp_path, {"manifest.yaml": manifest.replace("skills/notes", "skills\\Notes"), "skills/notes.md": text})
    run = kit("validate", "--fix", "--strict")
    assert run.status == 0
    for said in ("`1.10`", "byte-order mark", "`requires`", "`web_search`", "`external_read`", "network", "in 2 files"):
        assert said in run.out
    assert manifest_of(tmp_path)["version"] == "1.10"
    mended = snapshot(tmp_path)
    assert "no safe fix" in kit("validate", "--fix").out
    assert snapshot(tmp_path) == mended


def test_mixed_line_endings_a_harmless_mark_and_the_mode_are_kept(kit, tmp_path):
    head = ("\ufeff# é😀\r\n" + SERAPH_MANIFEST.replace("\n", "\r\n", 3)).replace("1.0.0", "VERSION")
    text = head.replace("VERSION", "1.10") + "permissions:\r\n  network: true\r\nsummary: Hi\n"
    write_files(tmp_path, SEARCHING | {"manifest.yaml": text})
    (tmp_path / "manifest.yaml").chmod(0o640)
    mode = (tmp_path / "manifest.yaml").stat().st_mode
    kit("validate", "--fix")
    added = "  network: true\r\n  tools: [web_search]\r\n  execution_boundaries: [external_read]\r\n"
    expected = head.replace("VERSION", '"1.10"') + f"permissions:\r\n{added}summary: Hi\n"
    assert (tmp_path / "manifest.yaml").read_bytes() == expected.encode()
    assert (tmp_path / "manifest.yaml").stat().st_mode == mode


def test_the_preview_shows_every_round_masks_secrets_and_writes_nothing(kit, tmp_path):
    manifest = f"summary: Notes: all\n# password: opensesame1 {TOKEN} \x1b[2J"
    seraph_package(tmp_path, SEARCHING | {"manifest.yaml": manifest.replace("\x1b[2J", "\u202e\n")})
    before = snapshot(tmp_path)
    run = kit("validate", "--diff")
    assert (run.status, snapshot(tmp_path)) == (1, before)
    assert run.out.startswith("--- manifest.yaml\n+++ manifest.yaml\n")
    assert '+summary: "Notes: all"\n+permissions:\n+  tools: [web_search]\n' in run.out
    assert "# password: ****" in run.out
    assert not any(hidden in run.out + run.err for hidden in (TOKEN, "opensesame1", "\u202e"))
    assert "would fix" in run.err


def test_fixes_go_to_standard_error_when_a_program_reads_the_report(kit, tmp_path):
    seraph_package(tmp_path, SEARCHING)
    run = kit("validate", "--fix", "--format=json")
    assert json.loads(run.out)["ok"]
    assert "`external_read`" in run.err


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "manifest.yaml": "permissions:\n  tools: &same [todo]\n  secrets: *same\n",
                "skills/notes.md": skill("clarify"),
            },
            id="another value is an alias of the list",
        ),
        pytest.param({"manifest.yaml": "version: 2026-06-30\n"}, id="quoted, it is still no version"),
        pytest.param({"manifest.yaml": "contributes:\n  skills: [skills/notes.md, skills/Notes.md]\n"}, id="a repeat"),
        pytest.param(
            {"skills/notes.md": SKILL.replace("---\n\n", "requires:\n  tool: 7\n---\n")},
            id="a warning becomes an error",
        ),
    ],
)
def test_a_fix_that_would_do_harm_is_dropped(kit, tmp_path, files):
    seraph_package(tmp_path, files)
    before = manifest_of(tmp_path), (tmp_path / "skills/notes.md").read_text()
    run = kit("validate", "--fix")
    after = manifest_of(tmp_path), (tmp_path / "skills/notes.md").read_text()
    after[0].get("permissions", {}).pop("execution_boundaries", None)
    assert after == before
    assert "it would add an error or change another value" in run.out


def test_a_guess_stays_a_suggestion(kit, tmp_path):
    before = snapshot(seraph_package(tmp_path, {"skills/notes.md": skill("web_serch")}))
    assert "`web_search`" in kit("validate", "--fix").out
    assert snapshot(tmp_path) == before


def test_a_link_is_followed_only_inside_the_package(kit, tmp_path):
    for name, target in (("inner", "inner/real.yaml"), ("outer", "shared.yaml")):
        seraph_package(tmp_path / name, SEARCHING)
        (tmp_path / name / "manifest.yaml").rename(tmp_path / target)
        (tmp_path / name / "manifest.yaml").symlink_to(tmp_path / target)
    run = kit("validate", "--fix", "inner", "outer")
    assert (tmp_path / "shared.yaml").read_text() == SERAPH_MANIFEST
    assert "outer/manifest.yaml: a link puts it outside the package" in run.out
    assert (tmp_path / "inner/manifest.yaml").is_symlink()
    assert "web_search" in (tmp_path / "inner/real.yaml").read_text()


@pytest.mark.parametrize("named", ["packs/linked", "packs/linked/manifest.yaml"])
def test_a_package_linked_from_outside_the_tree_is_fixed_only_when_named(kit, tmp_path, named):
    seraph_package(tmp_path / "elsewhere", SEARCHING)
    (tmp_path / "packs").mkdir()
    (tmp_path / "packs/linked").symlink_to(tmp_path / "elsewhere")
    assert "packs/linked: it links to a folder elsewhere" in kit("validate", "--fix", "packs").out
    assert (tmp_path / "elsewhere/manifest.yaml").read_text() == SERAPH_MANIFEST
    assert kit("validate", "--fix", named).status == 0
    assert manifest_of(tmp_path / "elsewhere")["permissions"]["tools"] == ["web_search"]


def test_overlapping_targets_are_mended_once(kit, tmp_path):
    seraph_package(tmp_path / "packs/notes", SEARCHING)
    assert kit("validate", "--fix", "packs", "packs/notes", "packs/notes/manifest.yaml").status == 0
    assert manifest_of(tmp_path / "packs/notes")["permissions"]["tools"] == ["web_search"]


def test_an_edit_made_meanwhile_is_not_lost(kit, tmp_path, monkeypatch):
    seraph_package(tmp_path, SEARCHING)
    real_fix = fix.fix_package

    def fix_while_the_author_saves(*arguments):
        fixed = real_fix(*arguments)
        (tmp_path / "manifest.yaml").write_text(SERAPH_MANIFEST + "# new\n")
        return fixed

    monkeypatch.setattr(fix, "fix_package", fix_while_the_author_saves)
    run = kit("validate", "--fix")
    assert (tmp_path / "manifest.yaml").read_text().endswith("# new\n")
    assert (run.status, "something else changed it" in run.out, "added" in run.out) == (1, True, False)


def test_a_written_network_false_stays(kit, tmp_path):
    manifest = SERAPH_MANIFEST + "permissions:\n  network: false\n"
    write_files(tmp_path, SEARCHING | {"manifest.yaml": manifest})
    assert "set `permissions.network` to `true`" in kit("validate", "--fix").out
    assert rules_of(validate(tmp_path)) == ["undeclared-network"]


def test_a_steps_tool_is_required_and_permitted_and_a_wildcard_is_not(kit, tmp_path):
    kit("new", ".", "--id=acme.notes", "--name=Notes", "--with=workflows", "--with=skills")
    workflow = (tmp_path / "workflows/notes.md").read_text()
    step = "  - {tool: web_search, arguments: {query: tides}}\nresult:"
    write_files(tmp_path, {"workflows/notes.md": workflow.replace("result:", step)})
    assert kit("validate", "--fix", "--strict").status == 0
    assert "tools: [read_file, web_search]" in (tmp_path / "workflows/notes.md").read_text()
    write_files(tmp_path, {"skills/notes.md": "---\nname: a\ndescription: A\nrequires: {tools: [mcp_*]}\n---\nA\n"})
    assert "no wildcards" in kit("validate", "--fix").out
    assert "*" not in (tmp_path / "manifest.yaml").read_text()


def test_it_says_when_a_signature_goes_stale(kit, tmp_path):
    files = scaffold("acme.notes", "Notes", trust="verified")
    write_files(tmp_path, files | {"manifest.yaml": files["manifest.yaml"].replace("Notes", "Notes\t")})
    assert "stale" not in kit("validate", "--fix").out
    write_files(tmp_path, SEARCHING)
    assert "leave the signature stale" in kit("validate", "--fix").out
    assert rules_of(validate(tmp_path)) == ["bad-signature"]


def test_an_amadeus_folder_is_mended_and_its_archive_is_not(kit, tmp_path):
    root = amadeus_package(tmp_path / "pack")
    sound = (root / "amadeus-extension.json").read_text()
    broken = "\ufeff" + sound.replace("display_name", "displayName").replace("skills/notes", "Skills/notes")
    write_files(root, {"amadeus-extension.json": broken})
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        for name in ("amadeus-extension.json", "skills/notes/SKILL.md"):
            archive.write(root / name, name)
    packed = (tmp_path / "pack.zip").read_bytes()
    assert "pack.zip: an archive is never edited" in kit("validate", "--fix", "pack", "pack.zip").out
    assert (root / "amadeus-extension.json").read_text() == sound
    assert (tmp_path / "pack.zip").read_bytes() == packed


@pytest.mark.parametrize("name", ["core-channel-adapters", "openclaw-webhook-gateway"])
def test_seraphs_own_two_broken_packages_come_to_pass(kit, shared, tmp_path, name):
    shutil.copytree(next((shared / "corpus/seraph/real").rglob(name)), tmp_path / name, copy_function=shutil.copyfile)
    assert (kit("validate", name).status, kit("validate", "--fix", name).status) == (1, 0)
