"""`--format concise`, `github`, `sarif`, `junit` and `markdown`, `--statistics`, and folding."""

import json
import zipfile
from xml.etree import ElementTree

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from seraph_validator import Finding, PackageReport, Report, reporters
from seraph_validator.reporters import sarif
from seraph_validator.reporters.markdown_text import code, escape, prose
from tests.validator.ci.packages import BROKEN, DOUBTFUL, SOUND, renamed
from tests.validator.packages import write_files

HOSTILE = "100%0A,a:b\n::error::forged ##[error] <img src=x> [link](x) | `é日本` ]]>"


def report_of(*findings, path="packs/a"):
    return Report((PackageReport(".", path, "seraph", HOSTILE, "1", False, findings, None, f"{path}/manifest.yaml"),))


def finding(file="packs/a/skills/a.md", *place, severity="error", message="wrong", **fields):
    return Finding("unknown-key", severity, message, "mend it", file, *place, **fields)


def located(sarif_text):
    places = [result["locations"][0]["physicalLocation"] for result in json.loads(sarif_text)["runs"][0]["results"]]
    return [(place["artifactLocation"]["uri"], *place["region"].values()) for place in places]


@pytest.fixture
def tree(repository):
    write_files(repository / "packs/a doubtful é", renamed(DOUBTFUL, "doubtful"))
    write_files(repository / "packs/broken", renamed(BROKEN, "broken"))
    write_files(repository / "packs/sound", SOUND)
    return repository


def test_annotations(tree, validate_command):
    run = validate_command("--format=github")
    error, warning, summary = run.out.splitlines()
    assert run.status == 1
    assert error == (
        "::error file=packs/broken/manifest.yaml,line=12,endLine=12,col=1,endColumn=11,title=seraph-kit unknown-key"
        "::unknown key `permisions`%0Ahelp: did you mean `permissions`?%0Aat packs/broken/manifest.yaml:12:1"
    )
    assert warning.startswith("::warning file=packs/a doubtful é/skills/notes.md,line=4,")
    assert summary == "3 packages checked, 1 failed: 1 error, 1 warning."


@pytest.mark.parametrize(
    ("folder", "target"),
    [
        ("packs", "broken"),
        ("packs/broken", "."),
        ("packs/sound", "../broken/manifest.yaml"),
        ("..", "repository/packs/broken"),
        (".", "../link/broken"),
    ],
)
def test_paths_start_from_the_repository_root(tree, validate_command, monkeypatch, folder, target):
    (tree.parent / "link").symlink_to(tree / "packs")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tree.parent))
    monkeypatch.chdir(tree / folder)
    assert validate_command(target, "--format=github").out.startswith("::error file=packs/broken/manifest.yaml,")
    assert located(validate_command(target, "--format=sarif").out) == [("packs/broken/manifest.yaml", 12, 1, 12, 11)]


def test_a_submodule_is_named_from_the_outer_repository(tree, validate_command):
    (tree / "packs/.git").write_text("gitdir: ../.git/modules/packs")
    assert located(validate_command("packs/broken", "--format=sarif").out)[0][0] == "packs/broken/manifest.yaml"


def test_a_missing_file_points_at_the_entry_that_names_it(repository, validate_command):
    write_files(repository / "pack", {"manifest.yaml": SOUND["manifest.yaml"]})
    assert located(validate_command("--format=sarif").out) == [("pack/manifest.yaml", 11, 12, 11, 27)]


def test_a_finding_in_an_archive_points_at_the_archive(repository, validate_command):
    with zipfile.ZipFile(repository / "pack.zip", "w") as archive:
        archive.writestr("amadeus-extension.json", "{\n  oops")
    output = validate_command("pack.zip", "--format=sarif").out
    assert located(output) == [("pack.zip", 1, 1, 1, 2)]
    assert '"pack.zip/amadeus-extension.json:2:3: ' in output


@pytest.mark.parametrize(
    ("found", "place"),
    [
        (finding(), ("packs/a/manifest.yaml", 1, 1, 1, 2)),
        (finding("a#b%.md", 3, 4, 3, 4), ("a%23b%25.md", 3, 4, 3, 5)),
        (finding("a.md", 3, 4, 5, 1), ("a.md", 3, 4, 5, 1)),
    ],
)
def test_every_result_has_a_whole_region(repository, found, place):
    assert located(sarif.render(report_of(found))) == [place]


def test_a_files_name_brings_no_control_character_into_an_annotation(repository):
    output = reporters.render(report_of(finding("a\x1b[2J\u202e\u3000.md", 1, 1)), "github")
    assert output.startswith("::error file=a\\u001b[2J\\u202e\u3000.md,")
    assert not {"\x1b", "\u202e"} & set(output)


def test_an_annotation_over_several_lines_has_no_columns(repository):
    output = reporters.render(report_of(finding("a.md", 3, 4, 5, 1, severity="note")), "github")
    assert output.startswith("::notice file=a.md,line=3,endLine=5,title=")


@pytest.mark.parametrize("target", ["packs", "packs/sound", "absent"])
def test_sarif_passes_the_official_schema(tree, validate_command, shared, target):
    schema = json.loads((shared / "data/sarif-schema-2.1.0.json").read_bytes())
    log = json.loads(validate_command(target, "--format=sarif").out)
    jsonschema.Draft4Validator(schema).validate(log)
    assert log["$schema"] == schema["id"]


def test_sarif_keeps_to_the_rules_of_code_scanning(tree, validate_command):
    output = validate_command("--format=sarif").out
    (run,) = json.loads(output)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert output.isascii()
    assert run["columnKind"] == "unicodeCodePoints"
    for rule in rules:
        assert rule["help"]["text"]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription")), rule["id"]
    assert [(rules[result["ruleIndex"]]["id"], result["ruleId"], result["level"]) for result in run["results"]] == [
        ("unknown-key", "unknown-key", "error"),
        ("misspelt-key", "misspelt-key", "warning"),
    ]
    assert located(output)[1] == ("packs/a%20doubtful%20%C3%A9/skills/notes.md", 4, 1, 4, 15)
    assert json.loads(validate_command("packs/sound", "--format=sarif").out)["runs"][0]["results"] == []


def test_sarif_doubles_braces(repository):
    (run,) = json.loads(sarif.render(report_of(finding("a.md", 1, 1, message="`{{ a }}` {0}"))))["runs"]
    assert run["results"][0]["message"]["text"].startswith("`{{{{ a }}}}` {{0}}")


@pytest.mark.parametrize(
    ("content", "line", "fingerprint"),
    [
        ("", 1, "c129715d7a2bc9a3:1"),
        (" a\nb\n  \t\tc\n d", 2, "54703d4cd895b18:1"),
        ("a\r\nb\rc\nd", 4, "a23a3dc5e078b07b:1"),
        ("Lorem ipsum dolor sit amet.\n" * 10, 3, "a7f2ff13bc495cf2:3"),
    ],
    ids=range(4),
)
def test_sarif_has_the_fingerprints_that_githubs_uploader_computes(repository, content, line, fingerprint):
    write_files(repository, {"a.md": content})
    (run,) = json.loads(sarif.render(report_of(finding("a.md", line, 1))))["runs"]
    assert run["results"][0]["partialFingerprints"] == {"primaryLocationLineHash": fingerprint}


def test_concise_is_one_line_for_each_finding(tree, validate_command):
    assert validate_command("packs/broken", "--format=concise").out.splitlines() == [
        "packs/broken/manifest.yaml:12:1: error[unknown-key] unknown key `permisions`",
        "1 package checked, 1 failed: 1 error.",
    ]
    output = reporters.render(report_of(finding(" ::error::\n##[error]", 1, 1)), "concise")
    assert output.startswith("./ ::error::\\n##\\[error]:1:1: ")


def test_statistics_count_findings_and_packages(tree, validate_command):
    write_files(tree / "more", renamed(SOUND, "more") | {"skills/a.md": "---", "skills/b.md": "---"})
    run = validate_command("--statistics")
    assert [line.split()[:4] for line in run.out.splitlines()[1:4]] == [
        ["2", "1", "warning", "unlisted-file"],
        ["1", "1", "warning", "misspelt-key"],
        ["1", "1", "error", "unknown-key"],
    ]
    assert (run.status, validate_command("--statistics", "--format=json").status) == (1, 2)


@pytest.mark.parametrize(("packages", "frames"), [(4, 4), (30, 1)])
def test_a_finding_that_many_packages_share_is_shown_once(repository, validate_command, packages, frames):
    for number in range(packages):
        write_files(repository / f"p{number:02}", renamed(BROKEN, f"p{number}"))
    write_files(repository / "z", SOUND | {"manifest.yaml": SOUND["manifest.yaml"] + "other: 1"})
    output = validate_command().out
    assert (output.count("unknown key `permisions`"), output.count("unknown key `other`")) == (frames, 1)
    assert ("also: p01/manifest.yaml:12:1" in output) == ("also: 26 more" in output) == (frames == 1)
    assert f"{packages + 1} errors." in output


def test_sarif_over_the_limit_keeps_the_errors_and_says_so(repository, monkeypatch):
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 2)
    (run,) = json.loads(sarif.render(report_of(*[finding(severity="note")] * 3, finding())))["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "note"]
    assert "2 of 4 findings" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.parametrize(("options", "failures"), [((), "2"), (("--strict",), "3")])
def test_junit(tree, validate_command, options, failures):
    output = validate_command("packs", "absent", "--format=junit", *options).out
    root = ElementTree.fromstring(output.encode("ascii"))
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//failure"))) == ("4", failures, int(failures))
    assert [suite.get("name") for suite in root] == ["packs", "absent"]
    doubtful, broken, sound = root[0]
    assert (doubtful.get("name"), doubtful[0].tag) == ("packs/a doubtful é", "failure" if options else "system-out")
    assert broken.find("failure").attrib == {"message": "unknown key `permisions`", "type": "unknown-key"}
    assert "12 | permisions: {}" in broken.find("failure").text
    assert len(sound) == 0


def test_markdown(tree, validate_command):
    assert validate_command("packs/sound", "packs/broken", "--format=markdown").out == (
        "## seraph-kit: validation failed\n\n"
        "2 packages checked, 1 failed: 1 error.\n\n"
        "### Failed: packs/broken\n\n"
        "- **error** `unknown-key` at `packs/broken/manifest.yaml:12:1`: unknown key `permisions`\n"
        "  - help: did you mean `permissions`?\n\n"
        "### Packages\n\n"
        "| Path | Id | Version | Format | Result |\n"
        "|---|---|---|---|---|\n"
        "| packs/broken | acme.broken | 1.0.0 | seraph | failed |\n"
        "| packs/sound | acme.notes | 1.0.0 | seraph | passed |\n"
    )


def test_text_from_a_package_stays_text(repository):
    report = report_of(finding(HOSTILE + "\x1b\udcff", 1, 1, message=HOSTILE), path=HOSTILE + "\x1b\udcff")

    annotation, _ = reporters.render(report, "github").splitlines()
    assert annotation.startswith("::error file=100%250A%2Ca%3Ab%0A%3A%3Aerror%3A%3Aforged")
    assert "::100%250A,a:b%0A::error::forged ##\\[error]" in annotation

    html = MarkdownIt("commonmark").enable("table").render(reporters.render(report, "markdown"))
    assert [tag for tag in ("<img", "<a ", "\x1b") if tag in html] == []
    assert "<td>seraph</td>\n<td>failed</td>" in html

    assert "<img src=x>" in ElementTree.fromstring(reporters.render(report, "junit").encode()).find(".//failure").text
    assert "](" not in json.loads(sarif.render(report))["runs"][0]["results"][0]["message"]["text"]


MARKDOWN = st.lists(st.sampled_from([*"`*_[]()<>|&~\\!#-+=1. a", "``", "<b>", "&amp;", "http://a.b"])).map("".join)


@given(MARKDOWN)
def test_escaped_markdown_reads_back_as_the_same_text(text):
    text = " ".join(f"{text} end".split())
    parser = MarkdownIt("commonmark").enable("strikethrough")

    def inline(markdown):
        opening, content, _ = parser.parse(markdown)
        assert opening.type == "paragraph_open"
        return [(token.type, token.content) for token in content.children]

    assert inline(escape(text)) == [("text", text)]
    assert inline(code(text)) == [("code_inline", text)]
    assert {kind for kind, _ in inline(f"so: {prose(text)}")} <= {"text", "code_inline"}
