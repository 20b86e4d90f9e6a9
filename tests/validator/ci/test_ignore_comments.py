import pytest

from seraph_validator import catalogue, validate
from seraph_validator.core.files import Folder
from seraph_validator.dialects.amadeus.hosting import open_package
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.pipeline import check_package, load_package
from seraph_validator.results import IgnoreComment
from seraph_validator.suppression import never_hidden, tree_rules
from tests.validator.packages import SERAPH_MANIFEST, SKILL, amadeus_package, rules_of, seraph_package

IGNORE = "# seraph-kit: ignore"


def skill(fields, body=""):
    return {"skills/notes.md": SKILL.replace("\n---", f"\n{fields}\n---") + body}


@pytest.mark.parametrize(
    ("lines", "rules"),
    [
        (f"sumary: x  {IGNORE}[unknown-key]", []),
        (f"sumary: x  {IGNORE}[unknown-key] the old exporter writes it", []),
        (f"sumary: x  # old {IGNORE}[unknown-key]", []),
        ("sumary: x #seraph-kit:ignore[ unknown-key ]", []),
        (f"sumary: 'it''s 😀'  {IGNORE}[unknown-key]\r", []),
        (f"sumary: |  {IGNORE}[unknown-key]\n  x", []),
        (f"sumary: [a,  {IGNORE}[unknown-key]\n  b]", []),
        (f"sumary: x  {IGNORE}[unknown-key]\nother: y", ["unknown-key"]),
        (f"sumary: 'x {IGNORE}[unknown-key]'", ["unknown-key"]),
        (f'sumary: "x {IGNORE}[unknown-key]\n  y"', ["unknown-key"]),
        (f"sumary: x{IGNORE.replace(': ', ':')}[unknown-key]", ["unknown-key"]),
        (f"summary: >\n  x\n  {IGNORE}[unknown-key]", []),
        (f"summary: >\n  x\n{IGNORE}[unknown-key]", ["unused-ignore"]),
        (f"{IGNORE}[unknown-key]\nsumary: x", ["unused-ignore", "unknown-key"]),
        (f"sumary: x  {IGNORE}[unknown-key, wrong-type]", ["unused-ignore"]),
        (f"sumary: x  {IGNORE}", ["unknown-key", "invalid-ignore"]),
        (f"sumary: x  {IGNORE}[unknown-key", ["unknown-key", "invalid-ignore"]),
        (f"summary: x  {IGNORE}[internal-error]", ["invalid-ignore"]),
        (f"summary: x  {IGNORE}[unused-ignore, wrong-type]", ["invalid-ignore", "unused-ignore"]),
        (f"summary: {'[' * 300}{']' * 300}  {IGNORE}[limit-exceeded]", ["limit-exceeded"]),
        (f"summary: a: b  {IGNORE}[yaml-syntax]", ["yaml-syntax"]),
    ],
)
def test_only_a_real_comment_hides_and_only_on_its_line(tmp_path, lines, rules):
    assert rules_of(validate(seraph_package(tmp_path, {"manifest.yaml": lines + "\n"}))) == rules


def test_front_matter_has_comments_and_the_body_has_none(tmp_path):
    line = f"user_invocabel: true  {IGNORE}[misspelt-key]"
    seraph_package(tmp_path, skill(f"{line}  ", f"Write {IGNORE}[wrong-type]\n"))
    assert [(package.findings, package.suppressed) for package in validate(tmp_path).packages] == [((), 1)]
    result = check_package(PackageLocation("seraph", str(tmp_path), "manifest.yaml"), Options())
    assert result.ignore_comments == (IgnoreComment("skills/notes.md", 4, ("misspelt-key",), line),)


def test_an_unknown_rule_gets_a_suggestion_at_its_name(tmp_path):
    [finding] = validate(seraph_package(tmp_path, skill(f"x: 1 {IGNORE}[unkown-key]"))).findings
    assert (finding.line, finding.excerpt.marked, finding.hint) == (4, "unkown-key", "did you mean `unknown-key`?")


@pytest.mark.parametrize(
    ("files", "rule", "rules"),
    [
        (skill("a: b: c"), "undeclared-tool", ["yaml-syntax"]),
        ({}, "catalog-policy", []),
        ({}, "name-clash", []),
        ({}, "package-prompt-budget", []),
    ],
)
def test_a_comment_is_not_called_unused_where_its_rule_could_not_fire(tmp_path, files, rule, rules):
    seraph_package(tmp_path, files | {"manifest.yaml": f"summary: x  {IGNORE}[{rule}]\n"})
    assert rules_of(validate(tmp_path)) == rules


def test_a_clash_between_packages_can_be_hidden(tmp_path):
    for name in "ab":
        text = SKILL.replace("notes\n", f"notes  {IGNORE}[name-clash]\n", name == "b")
        seraph_package(tmp_path / name, {"manifest.yaml": f"id: acme.{name}\n", "skills/notes.md": text})
    assert sum(package.suppressed for package in validate(tmp_path).packages) == 1
    assert not validate(tmp_path).packages[1].findings


def test_unsaved_text_is_treated_alike(tmp_path):
    files = Folder(str(seraph_package(tmp_path)))
    text = f"{SERAPH_MANIFEST}sumary: x {IGNORE}[unknown-key]\nsummary: x {IGNORE}[wrong-type]\n"
    files = files.with_unsaved({files.real_path("manifest.yaml"): text.encode()})
    report = load_package(PackageLocation("seraph", files.root, "manifest.yaml"), files, Options()).report
    assert [(finding.rule, finding.line) for finding in report.findings] == [("unused-ignore", 13)]


def test_a_package_cannot_talk_a_host_or_a_doubter_round(repository, validate_command):
    seraph_package(repository / "seraph", {"manifest.yaml": f"sumary: x {IGNORE}[unknown-key]\n"})
    runs = [validate_command("seraph", *flags) for flags in ([], ["--profile=reference"], ["--no-ignore-comments"])]
    assert [run.status for run in runs] == [0, 1, 1]
    text = SKILL.replace("name: notes", f"name: other {IGNORE}[skill-folder-name]")
    folder = amadeus_package(repository / "amadeus", {"skills/notes/SKILL.md": text})
    with open_package(str(folder)) as (_, report):
        assert (validate(folder).ok, report.ok) == (True, False)


def test_a_listed_comment_holds_no_secret(tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    seraph_package(tmp_path, skill(f"token: {token}  {IGNORE}[literal-credential]"))
    result = check_package(PackageLocation("seraph", str(tmp_path), "manifest.yaml"), Options())
    assert [comment.rules for comment in result.ignore_comments] == [("literal-credential",)]
    assert token not in result.ignore_comments[0].text


def test_the_rules_with_special_treatment_exist():
    assert never_hidden() | tree_rules() <= set(catalogue.all_rules())


@pytest.mark.parametrize(("command", "cause"), [("inspect", "unknown key `naem`"), ("dry-run", "--no-ignore-comments")])
def test_a_command_that_a_hidden_error_stops_does_not_blame_a_warning(tmp_path, kit, command, cause):
    manifest = SERAPH_MANIFEST.replace("  name: Acme", f"  naem: Acme  {IGNORE}[unknown-key, misspelt-key]")
    (seraph_package(tmp_path) / "manifest.yaml").write_text(manifest, encoding="utf-8")
    run = kit(command, tmp_path)
    assert cause in run.out + run.err
