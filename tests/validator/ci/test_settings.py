import json
import re
import subprocess
import sys

import pytest

import seraph_schema
from seraph_validator import settings
from seraph_validator.dialects import DIALECTS, profiles
from tests.validator.ci.packages import BROKEN, DOUBTFUL, SOUND, renamed
from tests.validator.packages import write_files


@pytest.fixture
def tree(repository):
    write_files(repository / "packs/sound", SOUND)
    write_files(repository / "packs/doubtful", renamed(DOUBTFUL, "doubtful"))
    write_files(repository / "drafts/broken", renamed(BROKEN, "broken"))
    return repository


@pytest.fixture
def judged(tree, validate_command):
    """The exit status, and each package's findings as severities, under these settings."""

    def run(text, *arguments, name="seraph-kit.toml"):
        write_files(tree, {name: text})
        run = validate_command("--format=json", *arguments)
        assert run.err == ""
        packages = json.loads(run.out)["packages"]
        return run.status, {
            each["path"].rpartition("/")[2]: [f["severity"] for f in each["findings"]] for each in packages
        }

    return run


PACKS = {"doubtful": ["warning"], "sound": []}
EVERYTHING = PACKS | {"broken": ["error"]}


@pytest.mark.parametrize(
    ("text", "status", "findings"),
    [
        ("", 1, EVERYTHING),
        ('\ufeffversion = 1\r\npaths = ["packs"]\r\n', 0, PACKS),
        ('paths = ["packs"]\nstrict = true', 1, PACKS),
        ('paths = ["packs"]\nprofile = "reference"', 0, PACKS | {"doubtful": []}),
        ('paths = ["packs"]\ndialect = "amadeus"', 1, {"packs": ["error"]}),
        ('paths = ["packs/sound"]\nseraph-version = "2020.1.1"', 1, {"sound": ["error"]}),
        ('exclude = ["drafts"]', 0, PACKS),
        ('exclude = ["./drafts/"]', 0, PACKS),
        ('exclude = ["broken"]', 0, PACKS),
        ('exclude = ["/broken"]', 1, EVERYTHING),
        ('exclude = ["**/b*"]', 0, PACKS),
        ('exclude = ["packs/*", "!packs/sound"]', 1, {"sound": [], "broken": ["error"]}),
        ('exclude = ["skills"]', 1, EVERYTHING),
        (
            '[severity]\nunknown-key = "note"\nmisspelt-key = "off"',
            0,
            {"broken": ["note"], "doubtful": [], "sound": []},
        ),
        ('[severity]\nmisspelt-key = "error"', 1, EVERYTHING | {"doubtful": ["error"]}),
        ('[[ignore]]\nrules = ["unknown-key"]', 0, PACKS | {"broken": []}),
        ('[[ignore]]\npaths = ["drafts"]\nreason = "Not ready."', 0, PACKS | {"broken": []}),
        ('[[ignore]]\nrules = ["unknown-key"]\npaths = ["packs"]', 1, EVERYTHING),
        ('[[ignore]]\nrules = ["misspelt-key"]\npaths = ["packs/*/skills/*.md"]', 1, EVERYTHING | {"doubtful": []}),
        ('paths = ["absent"]\n[[ignore]]\npaths = ["*"]', 1, {"absent": ["error"]}),
    ],
)
def test_each_setting_takes_effect(judged, text, status, findings):
    assert judged(text) == (status, findings)


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ('[project]\nname = "x"\n[tool.seraph-kit]\npaths = ["packs"]', PACKS),
        ('[ tool . "seraph-kit" ]\npaths = ["packs"]', PACKS),
        ('[tool]\nseraph-kit = { paths = ["packs"] }', PACKS),
        ('tool.seraph-kit.paths = ["packs"]', PACKS),
        ('[[tool.seraph-kit.ignore]]\npaths = ["drafts"]', PACKS | {"broken": []}),
        ('[project]\ndependencies = ["seraph-kit"]\n[tool]\nother = 1', EVERYTHING),
        ("somebody else's broken file\n# [tool.seraph-kit]", EVERYTHING),
    ],
)
def test_pyproject(judged, text, findings):
    assert judged(text, name="pyproject.toml")[1] == findings


@pytest.mark.parametrize(
    ("arguments", "status", "findings"),
    [
        (["--no-strict"], 0, PACKS),
        (["--profile=reference"], 0, PACKS | {"doubtful": []}),
        (["."], 1, PACKS),
        (["drafts"], 1, {"broken": ["error"]}),
        (["drafts/broken"], 1, {"broken": ["error"]}),
        (["--no-config"], 1, EVERYTHING),
    ],
)
def test_flags_and_named_paths_beat_settings(judged, arguments, status, findings):
    assert judged('paths = ["packs"]\nexclude = ["drafts"]\nstrict = true', *arguments) == (status, findings)


def test_paths_and_patterns_start_from_the_file(judged, tree, monkeypatch):
    monkeypatch.chdir(tree / "packs/sound")
    assert judged('paths = ["."]\nexclude = ["/drafts"]') == (0, PACKS)
    assert judged('paths = ["../packs"]', "--config=../../ci/other.toml", name="ci/other.toml") == (0, PACKS)


def test_backslashes_part_folders_on_every_system(judged):
    assert judged(r"paths = ['packs\sound', '.\packs\doubtful']") == (0, PACKS)
    assert judged(r"exclude = ['.\drafts\broken']") == (0, PACKS)


def test_patterns_hold_through_a_linked_folder(judged, tree):
    (tree.parent / "link").symlink_to(tree)
    assert judged('exclude = ["/drafts"]', tree.parent / "link") == (0, PACKS)


def test_settings_above_the_repository_or_inside_a_target_are_not_read(judged):
    assert judged('exclude = ["drafts"]', name="../seraph-kit.toml") == (1, EVERYTHING)
    assert judged('[severity]\nunknown-key = "off"', "drafts", name="drafts/seraph-kit.toml")[0] == 1


def test_suppressed_findings_are_counted(tree, validate_command):
    write_files(tree, {"seraph-kit.toml": '[[ignore]]\nrules = ["unknown-key"]'})
    assert "3 packages checked: 1 warning, 1 suppressed." in validate_command().out


def test_the_documented_example_is_read_whole(repository, pytestconfig):
    example = re.search(r"```toml.*?\n(.*?)```", (pytestconfig.rootpath / "docs/settings.md").read_text("utf-8"), re.S)[
        1
    ]
    write_files(repository, {"seraph-kit.toml": 'installed = ["vendor"]\n' + example})
    targets, options = settings.resolve([], settings.find())
    assert (targets, options.installed, options.strict) == (["packs"], ("vendor",), True)
    assert (options.package_prompt_budget, options.tree_prompt_budget) == (500, 4000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('excludes = ["a"]', "unknown key `excludes`; did you mean `exclude`?"),
        ('seraph_version = "1"', "did you mean `seraph-version`?"),
        ('profile = "runtim"', "did you mean `runtime`?"),
        ('paths = "packs"', '`paths` must be an array, but it is the text `packs`; write it as a list: `["packs"]`'),
        ("seraph-version = 2026.6", "`seraph-version` must be text"),
        ('seraph-version = "newest"', "`seraph-version` must be a version such as 2026.6.30"),
        ("strict = 2026-01-01", "`strict` must be true or false"),
        ('[severity]\nunkown-key = "off"', "unknown rule `unkown-key` in `severity`; did you mean `unknown-key`?"),
        ('[severity]\nunknown-key = "warn"', "did you mean `warning`?"),
        ('[severity]\ninternal-error = "off"', "`internal-error` in `severity` cannot be changed"),
        ('[[ignore]]\nrule = ["unknown-key"]', "unknown key `rule` in `ignore[0]`; did you mean `rules`?"),
        ('[[ignore]]\nreason = "x"', "must be an entry with `rules`, `paths` or both"),
        ('[ignore]\nrules = ["unknown-key"]', "write each entry under `[[ignore]]`"),
        ('ignore = ["unknown-key"]', "write each entry under `[[ignore]]`"),
        ("[prompt-budget]\npackage = -1", "must be at least 0"),
        ("[prompt-budget]\ntree = inf", "must be a whole number"),
        ("exclude = ['drafts\\']", "is not a pattern"),
        ("version = 2\nnovelty = 1", "format version 2, and this seraph-kit reads 1"),
        ("strict = yes", "not valid TOML: invalid value (at line 1, column 10)"),
        ("strict =\u00a0true", "no-break or wide space, not an ordinary one (at line 1, column 9)"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("strict = true".encode("utf-16"), "saved as UTF-16", id="utf-16"),
        ("[tool.seraph_kit]", "did you mean `tool.seraph-kit`?"),
        (
            'strict = true\n[tool.seraph-kit]\npaths = ["a"]',
            "some settings are under [tool.seraph-kit] and some are not",
        ),
    ],
)
def test_a_mistake_is_one_clear_error(repository, validate_command, text, message):
    write_files(repository, {"seraph-kit.toml": text})
    run = validate_command()
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1), run.err
    assert run.err.startswith("seraph-kit validate: error: seraph-kit.toml: ")
    assert message in run.err


@pytest.mark.parametrize(
    ("file", "message"),
    [("absent.toml", "no such file"), ("pyproject.toml", "there is no [tool.seraph-kit] table"), (".git", "folder")],
)
def test_a_named_file_must_hold_settings(repository, validate_command, file, message):
    write_files(repository, {"pyproject.toml": "[project]"})
    run = validate_command(f"--config={file}")
    assert run.status == 2
    assert message in run.err


def test_without_settings_no_toml_is_parsed(repository):
    write_files(repository, SOUND | {"pyproject.toml": '[project]\ndependencies = ["seraph-kit"]\n[tool.ruff]'})
    script = "import sys; from seraph_validator.cli import main; main(['validate']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "seraph_validator.settings" in modules
    assert not {"tomllib", "tomli", "pathspec", "seraph_validator.settings.reading"} & set(modules)


def test_the_schema_knows_every_profile_and_dialect():
    properties = seraph_schema.load("kit/settings")["properties"]
    assert (properties["profile"]["enum"], properties["dialect"]["enum"]) == (list(profiles()), list(DIALECTS))


def test_settings_reach_worker_processes(tree):
    write_files(tree, {"seraph-kit.toml": 'exclude = ["doubtful"]\n[[ignore]]\npaths = ["drafts"]'})
    command = [sys.executable, "-m", "seraph_validator", "validate", "--jobs=2"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "2 packages checked: 1 suppressed."), run.stderr
