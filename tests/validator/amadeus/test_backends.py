"""Projects are built by five real back ends. We must have predicted each wheel's files and its verdict."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from seraph_validator import validate
from seraph_validator.dialects.amadeus.hosting import open_package
from tests.validator.amadeus.builders import PYPROJECT, PYTHON, only, project, stdio, verdicts
from tests.validator.packages import SKILL, write_files
from tests.validator.test_credentials import TOKEN

# One process for all projects, since importing a back end takes longer than a build.
BUILD_ALL = """
import importlib, os, sys
for backend, folder in zip(sys.argv[1::2], sys.argv[2::2]):
    os.chdir(folder)
    os.mkdir(folder + ".dist")
    try:
        importlib.import_module(backend).build_wheel(folder + ".dist")
    except (Exception, SystemExit) as error:
        print(folder, repr(error))
        for name in os.listdir(folder + ".dist"):
            os.unlink(os.path.join(folder + ".dist", name))
"""
BACKENDS = {
    "setuptools": "setuptools.build_meta",
    "hatchling": "hatchling.build",
    "flit_core": "flit_core.buildapi",
    "poetry-core": "poetry.core.masonry.api",
    "uv_build": "uv_build",
}
KEYS = {
    "runtime": PYTHON,
    "contributes": stdio(args=["-m", "notes"])
    | {"skill": [{"id": "notes", "contract": "amadeus.skill/v0", "path": "skills/notes"}]},
}
FILES = {
    "__init__.py": '__version__ = "1.0.1"\n',
    "__main__.py": "from .tools import tidy\n",
    "tools/__init__.py": "",
    "tools/tidy.py": "",
    "tools/.hidden.txt": "",
    "__pycache__/old.cpython-312.pyc": "",
    "skills/notes/SKILL.md": f"{SKILL}Read [the guide](references/guide.md).\n",
    "skills/notes/references/guide.md": "",
}
DATA = "[tool.setuptools.package-data]\n"
ALL_DATA = f'{DATA}notes = ["**/*"]\n'
HATCH = "[tool.hatch.build.targets.wheel]\n"
UV = "[tool.uv.build-backend]\n"
POETRY = "[tool.poetry]\n"
DYNAMIC = {"edit": ('version = "1.0.0"', 'dynamic = ["version"]')}
RENAMED = {"edit": ('name = "notes"', 'name = "acme-notes"')}


def source(root, backend, settings="", files=None, inside="src/notes", edit=("", "")):
    pyproject = PYPROJECT.replace('"hatchling"', f'"{backend}"').replace("hatchling.build", BACKENDS[backend])
    pyproject = pyproject.replace("[project]\n", '[project]\ndescription = "Notes"\n')
    project(root, pyproject.replace(*edit) + settings, inside, **KEYS)
    return write_files(root, {f"{inside}/{name}": text for name, text in FILES.items()} | (files or {}))


def case(backend, settings="", files=None, **options):
    return {"backend": backend, "settings": settings, "files": files, **options}


PROJECTS = [
    case("setuptools"),
    case("setuptools", ALL_DATA, {"src/extra.py": ""}),
    case("setuptools", ALL_DATA, {"tests/test_it.py": ""}, inside="notes"),
    case("setuptools", ALL_DATA, {"assets/logo.txt": ""}, inside="notes"),
    case("setuptools", f'{DATA}notes = ["*.json"]\n'),
    case("setuptools", f'{DATA}"*" = ["*.json", "*.md"]\n'),
    case("setuptools", f'{DATA}notes = ["*.json", "skills/*/*"]\n'),
    case(
        "setuptools",
        f'{DATA}notes = ["*.json", "skills/**"]\n[tool.setuptools]\npackages = ["notes"]\n',
        inside="notes",
    ),
    case("setuptools", f'{ALL_DATA}[tool.setuptools.packages.find]\nwhere = ["src"]\nnamespaces = false\n'),
    case("setuptools", f"{ALL_DATA}[tool.setuptools.packages.find]\n"),
    case("setuptools", f'{ALL_DATA}[tool.setuptools.exclude-package-data]\n"*" = ["guide.md", "*/guide.md"]\n'),
    case("setuptools", "", {"MANIFEST.in": "graft src\nglobal-exclude *.pyc\nprune src/notes/skills/*/references\n"}),
    case("setuptools", "", {"MANIFEST.in": "include src/notes/*.json\nrecursive-include src *.md # skills\n"}),
    case("setuptools", "", {"MANIFEST.in": "include src/**/*.json src/**/*.md\n"}),
    case("setuptools", f'{ALL_DATA}[tool.setuptools.dynamic]\nversion.attr = "notes.__version__"\n', **DYNAMIC),
    case("hatchling", "", {"src/notes/.DS_Store": ""}),
    case("hatchling", **RENAMED),
    case("hatchling", edit=("description", 'readme = "README.md"\ndescription')),
    case("hatchling", "", {".gitignore": "*.py[cod]\n*.md\n!SKILL.md\n"}, inside="notes"),
    case("hatchling", "", {".gitignore": "*.json\n"}),
    case("hatchling", f'{HATCH}artifacts = ["*.json"]\n', {".gitignore": "*.json\n"}),
    case("hatchling", f'{HATCH}packages = ["src/notes"]\nexclude = ["tools/"]\n'),
    case("hatchling", f'{HATCH}packages = ["src"]\n'),
    case("hatchling", f'{HATCH}include = ["*.py", "*.json"]\nsources = ["src"]\n'),
    case("hatchling", f"{HATCH}only-packages = true\n"),
    case("hatchling", f'{HATCH}force-include = {{ "more" = "notes/more" }}\n', {"more/hook.pth": ""}),
    case("hatchling", f'{HATCH}force-include = {{ "absent" = "notes/more" }}\n'),
    case("hatchling", '[tool.hatch.version]\npath = "src/notes/__init__.py"\n', **DYNAMIC),
    case("flit_core"),
    case("flit_core", **RENAMED),
    case("flit_core", '[tool.flit.module]\nname = "notes"\n', inside="notes", **RENAMED),
    case("flit_core", **DYNAMIC),
    case("flit_core", edit=("description", "# description")),
    case("poetry-core"),
    case("poetry-core", **RENAMED),
    case("poetry-core", f'{POETRY}packages = [{{ include = "notes", from = "src" }}]\n', **RENAMED),
    case("poetry-core", f'{POETRY}exclude = ["**/*.md"]\n'),
    case(
        "poetry-core",
        f'{POETRY}exclude = ["notes/skills"]\ninclude = [{{ path = "**/*.md", format = "wheel" }}]\n',
        inside="notes",
    ),
    case("poetry-core", f'{POETRY}version = "1.0.1"\n', **DYNAMIC),
    case("uv_build"),
    case("uv_build", inside="notes"),
    case("uv_build", f'{UV}module-name = "notes"\nmodule-root = ""\n', inside="notes", **RENAMED),
    case("uv_build", f'{UV}wheel-exclude = ["references"]\n'),
    case("uv_build", f'{UV}wheel-exclude = ["notes/tools"]\n'),
    case("uv_build", f'{UV}source-exclude = ["*.json"]\n'),
]


def predict(folder):
    """The worst that is found, and the wheel's members if it will hold the manifest."""
    with open_package(str(folder)) as (package, report):
        assert "note" not in {finding.severity for finding in report.findings}, folder
        members = None if package.installed.is_guess else set(package.installed.sources)
    return worst(folder), members


def worst(path):
    found = {finding.severity for finding in validate(path, profile="amadeus-host").findings}
    return next((severity for severity in ("error", "warning") if severity in found), None)


def outcome(folder, has_members):
    wheels = list(folder.with_name(f"{folder.name}.dist").glob("*.whl"))
    if not wheels:
        return "error", None
    with zipfile.ZipFile(wheels[0]) as built:
        members = {name for name in built.namelist() if ".dist-info/" not in name and not name.endswith("/")}
    # No wheel holds byte code by our prediction, and setuptools packs what `**/*` finds.
    return worst(wheels[0]), {name for name in members if "__pycache__" not in name} if has_members else None


@pytest.mark.fires("file-not-packed", "manifest-not-packed", "invalid-project")
@pytest.mark.slow
def test_a_project_gets_the_files_and_the_verdict_of_its_wheel(tmp_path):
    folders = [source(tmp_path / f"p{index}", **each) for index, each in enumerate(PROJECTS)]
    before = [predict(folder) for folder in folders]
    arguments = [
        word for each, folder in zip(PROJECTS, folders, strict=True) for word in (BACKENDS[each["backend"]], folder)
    ]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # for uv's program
    done = subprocess.run(
        [sys.executable, "-c", BUILD_ALL, *arguments], capture_output=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, done.stderr

    after = [outcome(folder, members is not None) for folder, (_, members) in zip(folders, before, strict=True)]
    assert [(each, ours, real) for each, ours, real in zip(PROJECTS, before, after, strict=True) if ours != real] == []
    for backend in BACKENDS:
        assert {None, "error"} <= {
            real[0] for each, real in zip(PROJECTS, after, strict=True) if each["backend"] == backend
        }


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("`setup.py` runs", case("setuptools", "", {"setup.py": ""})),
        ("`setup.cfg`", case("setuptools", "", {"setup.cfg": "[options]\n"})),
        ("setuptools-scm", case("setuptools", edit=('["setuptools"]', '["setuptools", "setuptools-scm"]'))),
        ("a build hook", case("hatchling", "[tool.hatch.build.hooks.custom]\n")),
        ("shared-data", case("hatchling", f"{HATCH}shared-data = {{}}\n")),
        ("not a list", case("hatchling", f'{HATCH}packages = "src/notes"\n')),
        ("inside the project", case("hatchling", f'{HATCH}force-include = {{ "../skills" = "notes/more" }}\n')),
        ("its version", case("hatchling", '[tool.hatch.version]\nsource = "vcs"\n', **DYNAMIC)),
        ("`maturin`", case("hatchling", edit=('"hatchling.build"', '"maturin"'))),
        ("committed", case("poetry-core", "", {".gitignore": "*.md\n"})),
    ],
)
def test_a_build_that_cannot_be_predicted_gets_one_note(words, options, tmp_path):
    finding = only(source(tmp_path, **options))
    assert (finding.rule, finding.severity) == ("not-checked", "note")
    assert words in finding.message


def test_what_a_hook_may_supply_is_no_error(tmp_path):
    source(tmp_path, "hatchling", "[tool.hatch.build.hooks.custom]\n")
    for name in ("skills/notes/SKILL.md", "tools/tidy.py"):
        (tmp_path / "src/notes" / name).unlink()
    assert sorted(verdicts(tmp_path)) == ["note not-checked", "warning missing-file", "warning missing-module"]


def test_all_that_one_setting_leaves_out_is_one_finding_at_that_setting(tmp_path):
    finding = only(source(tmp_path, "hatchling", f'{HATCH}exclude = ["tools", "*.md"]\n'))
    assert (finding.rule, finding.severity, finding.line) == ("file-not-packed", "error", 12)
    assert "`src/notes/skills/notes` and `src/notes/tools`" in finding.message


def test_a_finding_in_a_file_that_the_build_moves_is_placed_where_the_file_is(tmp_path):
    source(tmp_path, "hatchling", f'{HATCH}force-include = {{ "skills" = "notes/skills" }}\n')
    (tmp_path / "src/notes/skills").rename(tmp_path / "skills")
    assert verdicts(tmp_path) == []
    (tmp_path / "skills/notes/SKILL.md").write_text("# Notes\n")
    assert only(tmp_path).file == f"{tmp_path.as_posix()}/skills/notes/SKILL.md"


@pytest.mark.parametrize(
    ("backend", "expected"), [("hatchling", []), ("flit_core", ["warning link-in-package", "note not-checked"])]
)
def test_a_link_is_judged_by_whether_the_back_end_copies_it(backend, expected, tmp_path):
    (source(tmp_path, backend) / "src/notes/skills").rename(tmp_path / "skills")
    (tmp_path / "src/notes/skills").symlink_to(tmp_path / "skills")
    assert verdicts(tmp_path) == expected


def test_hatchling_refuses_a_dependency_from_a_url_unless_allowed(tmp_path):
    pyproject = PYPROJECT.replace("[project]", '[project]\ndependencies = ["x @ git+https://example.com/x"]')
    assert verdicts(project(tmp_path, pyproject, runtime=PYTHON)) == ["invalid-project"]
    allowed = f"{pyproject}[tool.hatch.metadata]\nallow-direct-references = true\n"
    assert verdicts(project(tmp_path, allowed, runtime=PYTHON)) == []


def test_the_readme_ships_in_the_metadata_and_is_searched_for_credentials(tmp_path):
    write_files(tmp_path, {"README.md": TOKEN})
    assert verdicts(project(tmp_path)) == []
    pyproject = PYPROJECT.replace("[project]", '[project]\nreadme = "README.md"')
    assert verdicts(project(tmp_path, pyproject)) == ["warning pasted-credential"]
