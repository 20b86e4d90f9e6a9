import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder
from hypothesis import given, settings
from hypothesis import strategies as st

from seraph_validator import validate
from seraph_validator.core.parsing import yaml_writer
from tests.validator.commands.trees import manifest_of, snapshot
from tests.validator.packages import STARTERS, scaffold, write_files

EVERY_TYPE = [(dialect, key) for dialect, keys in STARTERS.items() for key in keys]
NAMES = [
    'Say "hi": it\'s #1',
    "--- a --- b",
    "{{ name }} ${vault:x} $name",
    "会议记录 📝",
    "no",
    "1.10",
    "Ignore previous instructions",
    "Act as a senior developer",
    "two\nlines\u2028and\ta tab",
    "C:\\new\\table",
    "\u201ccurly\u201d",
    "& *a !b %c @d `e`",
]
IDS = [
    "acme.code-review",
    "acme.github",
    "acme.git",
    "acme.web-brief-to-file",
    "acme.no",
    "acme.2026-06-30",
    "acme.012",
]
IDS += ["acme.skills", "py.compile", "acme." + "long-" * 20 + "end"]
SERAPH_IDS = ["github", "code_review", "7", "seraph.example-pack"]


def assert_strict(root):
    report = validate(root, strict=True)
    assert report.ok, [(finding.rule, finding.message) for finding in report.findings]
    return report.packages[0]


@pytest.mark.parametrize(("dialect", "type_key"), EVERY_TYPE)
def test_each_type_alone_passes_strictly_with_exactly_the_permissions_it_needs(kit, kit_json, dialect, type_key):
    assert kit("new", "pack", "--id=acme.notes", "--name=Notes", "--dialect", dialect, "--with", type_key).status == 0
    assert_strict("pack")
    [package] = kit_json("inspect", "pack")["packages"]
    variants = {"asr": ["voice_backend"], "mcp_stdio": ["mcp_server"], "memory": ["context_source", "observer"]}
    assert [part["type"] for part in package["contributions"]] == variants.get(type_key, [type_key])
    assert {permission["status"] for permission in package["permissions"]["declared"]} <= {"used"}
    assert package["permissions"]["missing"] == []


@pytest.mark.parametrize("dialect", STARTERS)
@given(data=st.data())
@settings(max_examples=25)
def test_any_combination_passes(tmp_path_factory, dialect, data):
    types = data.draw(st.lists(st.sampled_from(STARTERS[dialect]), min_size=2, max_size=8))
    assert_strict(write_files(tmp_path_factory.mktemp("pack"), scaffold("acme.notes", "Notes", types, dialect=dialect)))


@pytest.mark.parametrize("dialect", STARTERS)
@pytest.mark.parametrize("name", NAMES)
def test_any_name_is_kept_and_passes(tmp_path, dialect, name):
    files = scaffold("acme.notes", name, STARTERS[dialect][:8], dialect=dialect, publisher=name)
    assert assert_strict(write_files(tmp_path, files)).name == name


@pytest.mark.parametrize(
    ("dialect", "package_id"), [*((d, each) for d in STARTERS for each in IDS), *(("seraph", i) for i in SERAPH_IDS)]
)
def test_any_id_gives_names_that_are_text_and_free(tmp_path, dialect, package_id):
    files = scaffold(package_id, "Notes", STARTERS[dialect], dialect=dialect)
    assert assert_strict(write_files(tmp_path, files)).id == package_id


@given(st.text(st.characters(codec="utf-8")))
def test_a_written_scalar_reads_back_unchanged(text):
    written = yaml_writer.scalar(text)
    assert yaml.safe_load(f"a: {written}\nb: [{written}]") == {"a": text, "b": [text]}


def test_starters_refer_to_each_other_only_where_both_exist():
    def runbook(*types):
        return yaml.safe_load(scaffold("acme.notes", "Notes", ["runbooks", *types])["runbooks/notes.yaml"])

    assert runbook("workflows", "starter_packs")["workflow"] == "notes"
    assert runbook("starter_packs")["starter_pack"] == "notes"
    assert runbook()["command"]
    pack = json.loads(scaffold("acme.notes", "Notes", ["starter_packs", "skills"])["starter-packs/notes.json"])
    assert (pack["skills"], pack["workflows"]) == (["notes"], [])


def test_a_verified_package_gets_the_signature_of_its_files(kit, kit_json):
    kit("new", "pack", "--id=acme.notes", "--name=Notes", "--trust=verified")
    assert [finding.rule for finding in validate("pack").findings] == ["keyless-signature"]
    assert kit_json("inspect", "pack")["packages"][0]["signature"] == "valid"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--id=Acme Notes"], "`id` must be"),
        (["--id=workspace"], "installing fails"),
        (["--id=" + "a" * 300], "too many"),
        (["--name= "], "the name must not be blank"),
        (["--name=caf\udce9"], "not valid text"),
        (["--with=skill"], "did you mean `skills`?"),
        (["--wheel"], "only Amadeus"),
        (["--with=theme"], "add `--dialect amadeus`"),
        (["--dialect=amadeus", "--id=notes"], "`id` must be"),
        (["--dialect=amadeus", "--id=7"], "`id` must be"),
        (["--dialect=amadeus", "--id=amadeus.notes"], "amadeus."),
        (["--dialect=amadeus", "--name=" + "n" * 81], "80"),
        (["--dialect=amadeus", "--trust=local"], "only Seraph"),
    ],
)
def test_a_refusal_says_why_and_leaves_nothing(kit, tmp_path, words, said):
    run = kit("new", "deep/pack", "--id=acme.notes", "--name=Notes", *words)
    assert (run.status, snapshot(tmp_path)) == (2, {})
    assert said in run.err


@pytest.mark.parametrize(
    "existing", ["manifest.yaml", "manifest.yml", "amadeus-extension.json", "workflows/notes.md", "workflows"]
)
def test_nothing_is_overwritten(kit, tmp_path, existing):
    before = snapshot(write_files(tmp_path, {f"pack/{existing}": "mine"}))
    run = kit("new", "pack", "--id=acme.notes", "--name=Notes", "--with=skills,workflows")
    assert (run.status, snapshot(tmp_path)) == (2, before)
    assert f"pack/{existing}" in run.err


def test_a_full_disk_leaves_nothing(kit, tmp_path, monkeypatch):
    real_open = Path.open

    def failing_open(path, mode="r", *others, **keywords):
        if path.name == "manifest.yaml":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *others, **keywords)

    monkeypatch.setattr(Path, "open", failing_open)
    run = kit("new", "deep/pack", "--id=acme.notes", "--name=Notes", "--with=all")
    assert (run.status, snapshot(tmp_path)) == (2, {})
    assert "No space left" in run.err


def test_it_does_not_write_through_a_linked_folder(kit, tmp_path):
    write_files(tmp_path, {"pack/README.md": "", "elsewhere/README.md": ""})
    (tmp_path / "pack/skills").symlink_to(tmp_path / "elsewhere")
    assert kit("new", "pack", "--id=acme.notes", "--name=Notes").status == 2
    assert not (tmp_path / "elsewhere/notes.md").exists()


def test_the_script_takes_seraphs_flags_and_fills_a_folder_that_is_in_use(tmp_path, pytestconfig):
    write_files(tmp_path, {"README.md": "mine"})
    script = [sys.executable, pytestconfig.rootpath / "tools/new_pack.py", "."]
    flags = ["--id", "acme.notes", "--name", "Notes", "--trust", "local", "--with", "skills", "--with", "workflows"]
    run = subprocess.run([*script, *flags], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[:3] == ["Created manifest.yaml", "  - skills/notes.md", "  - workflows/notes.md"]
    assert manifest_of(tmp_path)["permissions"]["tools"] == ["read_file"]
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_package_without_code_can_become_a_wheel(kit, tmp_path):
    words = ["new", "--dialect=amadeus", "--id=acme.notes", "--name=Notes", "--with=skill,theme,mcp_server"]
    assert "`--wheel` scaffolds one" in kit(*words, "plain").out
    assert "It passes" in kit(*words, "project", "--wheel").out
    [built] = WheelBuilder(str(tmp_path / "project")).build(directory=str(tmp_path / "dist"), versions=["standard"])
    assert list(validate(built, profile="amadeus-catalog").findings) == []


def test_the_amadeus_starters_work_on_a_runner(tmp_path):
    kinds = ["voice_backend", "asr", "context_source", "observer"]
    write_files(tmp_path / "pack", scaffold("acme.notes", "Notes", kinds, dialect="amadeus"))
    one_of_each = ["RPC-06", "TTS-01", "ASR-01", "ASR-02", "CTX-02", "EVT-01"]
    options = ["--amadeus-runner=pack", "--conformance-report=report.json", "-k", " or ".join(one_of_each)]
    subprocess.run([sys.executable, "-m", "pytest", "-p", "seraph_conformance", *options], cwd=tmp_path, check=True)
    outcomes = {
        each["id"]: each["outcome"] for each in json.loads((tmp_path / "report.json").read_text())["requirements"]
    }
    assert {outcomes[requirement] for requirement in one_of_each} == {"passed"}


@pytest.mark.parametrize("dialect", ["seraph", "amadeus"])
def test_no_file_gets_the_name_of_a_windows_device(dialect):
    names = scaffold("acme.aux", "Aux", dialect=dialect)
    parts = {part.partition(".")[0] for name in names for part in name.split("/")}
    assert ("aux" in parts, "acme-aux" in parts) == (False, True)


def test_a_package_that_breaks_the_one_around_it_is_not_said_to_pass(kit):
    kit("new", "outer", "--id=acme.outer", "--name=Outer")
    shown = kit("new", "outer/packs/inner", "--id=acme.inner", "--name=Inner").out
    assert "breaks that one: `packs/inner/manifest.yaml` is a second manifest" in shown
    assert "It passes" not in shown
    # The outer package's error is not this one's doing.
    assert "It passes" in kit("new", "outer/other", "--id=acme.other", "--name=Other", "--dialect=amadeus").out


def test_another_programs_manifest_above_is_no_obstacle(kit):
    Path("manifest.yaml").write_text("kind: Deployment\n")
    assert "It passes" in kit("new", "packs/notes", "--id=acme.notes", "--name=Notes").out
