import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from seraph_validator import pipeline
from seraph_validator.dialects.ratings import tokens
from seraph_validator.options import Options
from tests.validator.amadeus import builders
from tests.validator.commands.trees import skill
from tests.validator.packages import SKILL, amadeus_package, rules_of, scaffold, seraph_package, write_files
from tests.validator.seraph.packages import GOVERNANCE_DIGEST, SIGNED


def statuses(package):
    permissions = package["permissions"]
    return {(each["kind"], each["name"]): each["status"] for each in permissions["declared"] + permissions["needed"]}


def costly_tree(root):
    for name, words in (("small", 100), ("large", 1000)):
        files = {"manifest.yaml": f"id: acme.{name}\n", "skills/notes.md": skill(name=name, body="abc " * words)}
        seraph_package(root / name, files)
    return root.as_posix()


def test_digests_are_those_that_seraph_gives(kit_json, tmp_path):
    write_files(tmp_path, SIGNED)
    [package] = kit_json("inspect")["packages"]
    assert package["signature"] == "valid"
    assert package["digests"] == {
        "package": "db0b88307f1579caa7b9d40d8001533d12295ea3bd461233536d63a5da6482db",
        "governance": GOVERNANCE_DIGEST,
        "permission_fingerprint": "c09cefb5959b41316541932c1039c7c3ceffcbc42347b028976a696ecbf98fed",
    }


def test_permissions_are_set_against_their_causes(kit, kit_json, tmp_path):
    manifest = "permissions:\n  tools: [write_file, todo]\n  env: [HOME]\n"
    seraph_package(tmp_path, {"manifest.yaml": manifest, "skills/notes.md": skill("write_file")})
    [package] = kit_json("inspect")["packages"]
    assert statuses(package) == {
        ("tool", "write_file"): "used",
        ("tool", "todo"): "unused",
        ("boundary", "workspace_write"): "missing",
        ("env", "HOME"): "stated",
    }
    assert package["permissions"]["missing"][0]["causes"] == ["the tool `write_file` in `skills/notes.md`"]
    assert (package["ok"], package["risk"]) == (False, "medium")
    assert package["approval"] == {"required": True, "reasons": ["workspace_write"]}
    shown = kit("inspect")
    assert shown.status == 0
    assert "pauses for approval of `workspace_write`" in shown.out
    assert "1 error" in shown.out


def test_amadeus_grants_and_disclosures(kit_json, tmp_path):
    server = {"id": "s", "contract": "amadeus.mcp-server/v0", "transport": "stdio", "command": "node"}
    permissions = {
        "host": [{"capability": "events.work:read", "reason": "r"}],
        "os": {"network": ["example.com"], "filesystem": [{"path": "~/a", "access": "read_write"}]},
    }
    config = {"key": {"type": "string", "title": "Key", "secret": True}}
    fields = {"contributes": {"mcp_server": [server]}, "permissions": permissions, "config": config}
    amadeus_package(tmp_path, {"amadeus-extension.json": json.dumps(fields)})
    [package] = kit_json("inspect")["packages"]
    assert package["risk"] == "high"
    assert statuses(package) == {
        ("grant", "events.work:read"): "unused",
        ("os_network", "example.com"): "stated",
        ("os_write", "~/a"): "stated",
        ("os_process", "node"): "missing",
        ("command", "node"): "implied",
        ("secret", "key"): "implied",
    }


def test_a_folder_and_its_archive_have_one_package_digest(kit_json, tmp_path):
    archive = shutil.make_archive(tmp_path / "pack", "zip", amadeus_package(tmp_path / "pack"))
    write_files(tmp_path, {"pack/.git/HEAD": "x"})
    folder, packed = (each["digests"] for each in kit_json("inspect", "pack", archive)["packages"])
    assert packed == folder | {"archive": hashlib.sha256(Path(archive).read_bytes()).hexdigest()}


@pytest.mark.parametrize(("text", "count"), [("", 0), ("abcd", 1), ("abcde", 2), ("会议记录", 4), ("café", 2)])
def test_the_estimate(text, count):
    assert tokens(text) == count


def test_what_is_always_in_the_prompt_depends_on_the_host(kit_json, tmp_path):
    body = "abc " * 1000
    seraph_package(tmp_path / "on", {"skills/notes.md": SKILL + body})
    seraph_package(
        tmp_path / "off",
        {"manifest.yaml": "id: acme.off\n", "skills/notes.md": skill(body=body, extra="enabled: false\n")},
    )
    amadeus_package(tmp_path / "agent", {"skills/notes/SKILL.md": SKILL + body, "skills/notes/more.md": body})
    for name, type_key in (("prompt", "prompt_packs"), ("flow", "workflows")):
        files = scaffold(f"acme.{name}", name, [type_key])
        write_files(tmp_path / name, {path: text + body * path.endswith(".md") for path, text in files.items()})
    write_files(tmp_path / "facts", scaffold("acme.facts", "Facts", ["context_source"], dialect="amadeus"))
    output = kit_json("inspect")
    costs = {each["path"]: tuple(each["prompt_tokens"].values()) for each in output["packages"]}
    hundreds = {path: (always // 100, on_demand // 100) for path, (always, on_demand) in costs.items()}
    assert hundreds == {
        "on": (10, 0),
        "off": (0, 10),
        "agent": (0, 20),
        "prompt": (0, 10),
        "flow": (2, 10),
        "facts": (2, 0),
    }
    assert costs["agent"][0] == tokens("notes: Tidy meeting notes")
    assert list(output["prompt_tokens"].values()) == [sum(column) for column in zip(*costs.values(), strict=True)]


@pytest.mark.fires("package-prompt-budget")
def test_a_package_over_its_budget_is_a_finding(tmp_path):
    tree = costly_tree(tmp_path)
    [finding] = pipeline.validate_targets([tree], Options(package_prompt_budget=500)).findings
    assert (finding.file, "1,004 tokens" in finding.message) == (f"{tree}/large/manifest.yaml", True)
    assert "`skills/notes.md`" in finding.hint
    assert pipeline.validate_targets([tree], Options(package_prompt_budget=1004)).ok


@pytest.mark.fires("tree-prompt-budget")
def test_a_tree_over_its_budget_is_one_finding_on_its_costliest_package(tmp_path):
    tree = costly_tree(tmp_path)
    [finding] = pipeline.validate_targets([tree], Options(tree_prompt_budget=1100)).findings
    assert (finding.file, "8 more than its budget" in finding.message) == (f"{tree}/large/manifest.yaml", True)
    assert (
        rules_of(pipeline.validate_targets([f"{tree}/large", f"{tree}/small"], Options(tree_prompt_budget=1100))) == []
    )


def test_a_project_and_its_wheel_count_once(kit_json, tmp_path):
    builders.wheel(builders.project(tmp_path) / "dist")
    output = kit_json("inspect")
    first, second = (each["prompt_tokens"] for each in output["packages"])
    assert first == second == output["prompt_tokens"]
    assert rules_of(pipeline.validate_targets([str(tmp_path)], Options(tree_prompt_budget=first["always"]))) == []


def test_inspect_fails_over_a_configured_budget(kit, kit_json, tmp_path):
    costly_tree(tmp_path)
    assert kit("inspect").status == 0
    write_files(tmp_path, {"seraph-kit.toml": "prompt-budget.tree = 0\n"})
    assert kit("inspect").status == 1
    assert [each["rule"] for each in kit_json("inspect")["over_budget"]] == ["tree-prompt-budget"]


def test_without_a_budget_validation_loads_none_of_this(tmp_path):
    script = "import sys, seraph_validator as v; assert v.validate('.').ok; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=seraph_package(tmp_path), text=True)
    assert "seraph_validator.commands" not in loaded


def test_an_unreadable_package_does_not_hide_the_others(kit, kit_json, tmp_path):
    seraph_package(tmp_path / "good")
    write_files(tmp_path, {"bad/manifest.yaml": "id: [", "worse/amadeus-extension.json": "{}"})
    output = kit_json("inspect", ".", "absent")
    assert [each["path"] for each in output["packages"]] == ["good"]
    assert [each["path"] for each in output["unreadable"]] == ["bad", "worse", "absent"]
    assert kit("inspect").status == 1


def test_package_text_stays_text_and_secrets_stay_hidden(kit, tmp_path):
    token = "ghp_" + "a1B2c3D4" * 4
    manifest = f'display_name: "\\e[2J\\n##[error]x"\npermissions:\n  secrets: [{token}]\n'
    seraph_package(tmp_path, {"manifest.yaml": manifest})
    shown = kit("inspect").out
    assert not any(raw in shown for raw in ("\x1b", "##[", token))
    assert token not in kit("inspect", "--format=json").out


def test_a_file_that_cannot_be_digested_is_named(kit, tmp_path, monkeypatch):
    seraph_package(tmp_path, {"notes.bin": ""})

    def open_file(path, *arguments, **options):
        if path.endswith("notes.bin"):
            raise PermissionError(13, "Permission denied", path)
        return open(path, *arguments, **options)

    monkeypatch.setattr("seraph_validator.core.files.open", open_file, raising=False)
    shown = kit("inspect")
    assert (shown.status, "`notes.bin` cannot be read: permission is denied" in shown.out) == (1, True)


@pytest.mark.parametrize(("kind", "is_said"), [("mcp_stdio", True), ("skill", False)])
def test_the_tools_of_an_mcp_server_are_said_to_be_uncounted(kit, tmp_path, kind, is_said):
    write_files(tmp_path, scaffold("acme.notes", "Notes", [kind], dialect="amadeus"))
    assert ("Not counted:" in kit("inspect", ".").out) == is_said
    (package,) = json.loads(kit("inspect", ".", "--format", "json").out)["packages"]
    assert bool(package["not_counted"]) == is_said


def test_a_skill_that_the_build_brings_in_is_counted_as_in_the_wheel(kit, tmp_path):
    forced = f'{builders.PYPROJECT}[tool.hatch.build.targets.wheel.force-include]\nskills = "notes/skills"\n'
    source = builders.project(tmp_path / "source", forced)
    (source / "src/notes/skills").rename(source / "skills")
    paths = (source, builders.wheel(tmp_path))
    ours, built = (json.loads(kit("inspect", str(path), "--format", "json").out)["packages"][0] for path in paths)
    assert ours["prompt_tokens"]["always"] > 0
    assert (ours["contributions"], ours["digests"]["package"]) == (built["contributions"], built["digests"]["package"])
