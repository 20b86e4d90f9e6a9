"""Several packages together: discovery, references and clashes."""

import pytest

from seraph_validator import validate
from tests.validator.seraph.packages import assert_one, findings, named, package, skill, under, write

KUBERNETES = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
CANVAS = {"canvas/a.yaml": "{name: board, title: T, sections: [A]}"}
RUNTIME = {"runtimes/a.yaml": "{name: plain, engine_kind: lobster, default_output_surface: board}"}
SERVER = {"mcp/a.yaml": "{name: wiki, url: 'https://example.com'}"}
PRESET = {"presets/toolset/a.yaml": "{name: a, include_mcp_servers: [wiki]}"}
MCP = "{execution_boundaries: [external_mcp], network: true}"
CRON = "{name: %s, trigger_type: cron, schedule: '@daily'}"


def starter_pack(skill_name):
    return {"starter-packs/a.json": f'{{"name": "a", "description": "A", "skills": ["{skill_name}"]}}'}


@pytest.mark.fires("foreign-manifest")
@pytest.mark.parametrize("text", [KUBERNETES, f"{KUBERNETES}---\n{KUBERNETES}", "applications:\n- name: web\n"])
def test_another_programs_manifest_is_one_finding(tmp_path, text):
    assert_one(findings(tmp_path, {"deploy/manifest.yaml": text}), "error foreign-manifest", "not a Seraph manifest")
    assert_one(findings(tmp_path, named("a", skill())), "warning foreign-manifest", "exclude it")


@pytest.mark.fires("hidden-package")
def test_a_package_that_seraph_would_not_find_is_checked(tmp_path):
    files = under("workspace/notes", package(skill()))
    assert_one(findings(tmp_path, files), "note hidden-package", "`workspace/`")
    report = validate(tmp_path, "reference")
    assert ([finding.rule for finding in report.findings], len(report.skipped)) == (["no-package"], 1)


@pytest.mark.fires("package-id-clash")
def test_two_versions_of_a_package_clash_in_their_id_alone(tmp_path):
    files = under("v1", package(skill())) | under("v2", package(skill()))
    assert_one(findings(tmp_path, files), "warning package-id-clash", "also has the id")


@pytest.mark.parametrize(
    ("files", "expected", "words"),
    [
        (named("a.b", skill()) | named("a-b", CANVAS), "warning package-id-clash", "the folder `a-b`"),
        (named("a", skill()) | named("b", skill()), "warning name-clash", "of the package `a`"),
        (named("a", CANVAS) | named("b", CANVAS), "error name-clash", "keeps only one"),
        (package({"automation/a.yaml": CRON % "a", "automation/b.yaml": CRON % "A"}), "error name-clash", "both"),
        (package({"prompts/a.md": "# Tone", "prompts/tone.md": "Be brief."}), "warning name-clash", "`tone`"),
        (
            package({f"observers/definitions/{n}.yaml": f"{{name: {n}, source_type: git}}" for n in "ab"}),
            "warning name-clash",
            "activates only one",
        ),
        (
            package({"runbooks/weekly-alignment.yaml": "{title: T, summary: S, command: C}"}),
            "warning bundled-name",
            "ships",
        ),
        (package(skill() | starter_pack("note")), "warning dangling-reference", "did you mean `notes`?"),
        (package(skill(name="My") | starter_pack("my")), "warning dangling-reference", "did you mean `My`?"),
        (
            package({"skills/a-b.md": skill(name="A b")["skills/A b.md"]} | starter_pack("a-b")),
            "warning dangling-reference",
            "did you mean `A b`?",
        ),
        (package(starter_pack("code_review")), "warning dangling-reference", "did you mean `code-review`?"),
        (package({"skills/a.md": "No front matter"} | starter_pack("a")), "error front-matter", "---"),
        (package(RUNTIME | {"canvas/a.yaml": "{name: board, sections: [A]}"}), "error missing-key", "`title`"),
        (package(PRESET, MCP), "error dangling-reference", "`--installed`"),
    ],
)
def test_one_mistake_gives_one_finding(tmp_path, files, expected, words):
    assert_one(findings(tmp_path, files), expected, words)


@pytest.mark.parametrize("profile", ["runtime", "reference"])
def test_names_resolve_among_siblings_and_installed_packages(tmp_path, profile):
    write(tmp_path, named("needs", RUNTIME | PRESET, MCP) | named("offers", CANVAS | SERVER, MCP))
    assert not validate(tmp_path / "needs", profile).ok
    assert list(validate(tmp_path, profile).findings) == []
    assert list(validate(tmp_path / "needs", profile, installed=[tmp_path / "offers"]).findings) == []


def test_a_clash_with_an_installed_package_is_certain(tmp_path):
    installed = write(tmp_path / "installed", named("z", SERVER, MCP))
    found = findings(tmp_path / "new", package(SERVER, MCP), installed=[installed])
    assert_one(found, "error name-clash", "the installed package `z`")


def test_an_update_does_not_clash_with_its_installed_version(tmp_path):
    installed = write(tmp_path / "installed", package(skill() | CANVAS))
    assert findings(tmp_path / "new", package(skill() | CANVAS), installed=[installed]) == []
