"""Targets that judge a whole package in memory. An input's first byte picks the file that the rest replaces."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.dry_run import Runner, reports
from seraph_validator.commands.test.case_files import outcome, read_cases, to_yaml
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.running import RunRequest
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import load_package
from tests.validator.amadeus import builders
from tests.validator.packages import SERAPH_MANIFEST, SKILL

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SERAPH = PackageLocation("seraph", "/no/such/package", "manifest.yaml")
MANIFEST = f"src/notes/{builders.MANIFEST}"
PROJECT = PackageLocation("amadeus", SERAPH.root, MANIFEST, Layout("project", MANIFEST))
WHEEL = PackageLocation("amadeus", builders.WHEEL_NAME, "", Layout("wheel", ""))

CASES = """\
schema_version: 1
cases:
  - name: a case
    direct: false
    inputs: {topic: tides, count: 1}
    stubs: {search: {returns: {a: [1]}}, save: {raises: full}}
    expect: {calls: [{step: search, arguments: {query: tides}}], failure: {stage: step}, refused: [], result: Done}
"""
BACK_ENDS = {
    "setuptools.build_meta": '[tool.setuptools.packages.find]\nwhere = ["src"]\ninclude = ["n*"]\n'
    '[tool.setuptools.package-data]\nnotes = ["**/*.md"]\n[tool.setuptools.dynamic]\nversion = {attr = "notes.V"}\n',
    "hatchling.build": '[tool.hatch.build.targets.wheel]\npackages = ["src/notes"]\nexclude = ["*.txt"]\n'
    'artifacts = ["*.md"]\nforce-include = {"a.py" = "b.py"}\n[tool.hatch.version]\npath = "src/notes/__init__.py"\n',
    "flit_core.buildapi": '[tool.flit.module]\nname = "notes"\n',
    "poetry.core.masonry.api": '[tool.poetry]\npackages = [{include = "notes", from = "src"}]\n'
    'include = [{path = "a.py", format = "wheel"}]\nexclude = ["**/*.txt"]\n',
    "uv_build": '[tool.uv.build-backend]\nmodule-name = "notes"\nmodule-root = "src"\nwheel-exclude = ["*.txt"]\n',
}
FIELDS = """\
description = "Notes"
dependencies = ["httpx[a]>=1; python_version > '3'"]
requires-python = ">=3.12"
dynamic = []
version ="""
PYTHON = """\
import sys, httpx.api as web
from . import inner
from .inner import *
try:
    import yaml
except ImportError:
    yaml = None
if sys.version_info < (3, 12) or __name__ == "__main__":
    from notes.inner import name
extension = object()
"""
LINKS = "[a](SKILL.md#top) ![b](<../b c.png> 'B')\n\n[c]: ./c.md\n<img src='d.png'>\n- `[e](e)`\n```\n[f](f)\n```\n"


class Slot(NamedTuple):
    """One file of a sample package."""

    location: PackageLocation
    files: dict[str, str]
    name: str
    profile: str = "runtime"


def require_verdict(findings):
    for finding in findings:
        assert finding.rule != "internal-error", finding.message
        assert finding.message
        assert finding.hint
        assert (finding.message + finding.hint).isprintable()


def _judge(slots, data):
    slot = slots[data[0] % len(slots) if data else 0]
    contents = {name: text.encode() for name, text in slot.files.items()} | {slot.name: data[1:]}
    with _files(slot.location, contents) as files:
        loaded = load_package(slot.location, files, Options(slot.profile))
        require_verdict(loaded.report.findings)
        assert loaded.report.ok == all(finding.severity != "error" for finding in loaded.report.findings)
        assert loaded.package is not None or not loaded.report.ok or loaded.report.suppressed_errors
    return loaded, files


def _files(location, contents):
    if not location.is_archive:
        return MemoryFiles(contents, location.root)
    path = builders.archive(Path(_scratch().name, location.root), contents, compression=0)
    return dialects.load(location.dialect).open_files(location._replace(root=str(path)))


@cache
def _scratch():
    return TemporaryDirectory()


def _seeds(slots):
    assert len(slots) <= 256
    return [bytes([number]) + slot.files[slot.name].encode() for number, slot in enumerate(slots)]


def _example(name):
    paths = (path for path in sorted((EXAMPLES / name).rglob("*")) if path.is_file())
    return {path.relative_to(EXAMPLES / name).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def _recorded(name):
    return [json.loads(line)["files"] for line in (ROOT / "tests/validator/seraph" / name).read_bytes().splitlines()]


@cache
def _workflow_slots():
    samples = [_example("seraph/research-pack") | {"tests/a.yaml": CASES}, *_recorded("workflow-traces.jsonl")[:120]]
    return [Slot(SERAPH, files, name) for files in samples for name in files if name.startswith(("workflows", "tests"))]


def workflows(data):
    """Templates, tools' value forms, saved cases and their stubs, and the dry run with both of its reports."""
    loaded, files = _judge(_workflow_slots(), data)
    dialect, cases = dialects.load("seraph"), []
    runner = Runner(SERAPH, loaded, dialect.workflows(loaded.package))
    with suppress(ReadError):
        cases = read_cases(files, "tests/a.yaml") or []
    for name in (name for name, outline in runner.workflows.items() if outline.loads):
        usual = RunRequest(name, dict.fromkeys(runner.workflows[name].inputs, "a"), {}, direct=len(data) % 2 == 0)
        for request in [RunRequest(name, case.inputs, case.stubs, case.direct) for case in cases] or [usual]:
            with suppress(UsageError):
                run = dialect.dry_run(loaded.package, files, request)
                assert (run.result is None) == (run.failure is not None)
                assert json.loads(reports.json_report(runner, run))["completed"] == (run.failure is None)
                assert reports.text_report(runner, request, run)
                if cases:
                    assert to_yaml(outcome(run))


def workflows_seeds():
    return _seeds(_workflow_slots())


@cache
def _seraph_slots():
    comment = " # seraph-kit: ignore[unknown-key, misspelt-key]\n"
    ignoring = {"manifest.yaml": re.sub("(?<=[el])\n", comment, SERAPH_MANIFEST)}
    ignoring["skills/notes.md"] = SKILL.replace("notes\n", f"notes{comment}")
    recorded = _recorded("format_2_folders.jsonl")
    adapter = next(files for files in recorded if "adapter.py" in files)
    samples = [ignoring, _example("seraph/connector-pack"), recorded[0], adapter]
    return [
        Slot(SERAPH, files, name, profile)
        for files in samples
        for name in files
        if name.endswith((".yaml", ".json", ".md"))
        for profile in (["runtime"] if files is samples[1] else ["runtime", "runtime", "reference"])
    ]


def seraph(data):
    """Ignore comments, connectors, and format 2 with its adapters."""
    loaded, files = _judge(_seraph_slots(), data)
    if loaded.package is not None:
        assert dialects.load("seraph").describe(loaded.package, files)


def seraph_seeds():
    return _seeds(_seraph_slots())


def _project(**keys):
    own = {builders.MANIFEST: builders.manifest(**keys), "__init__.py": "extension = V = '1.0.0'\n"}
    own |= {"skills/notes/SKILL.md": SKILL, "inner.py": "from notes import extension\nname = 1\n"}
    return {"pyproject.toml": builders.PYPROJECT, "a.py": ""} | {f"src/notes/{name}": own[name] for name in own}


@cache
def _project_slots():
    slots = []
    patterns = {".gitignore": "*.txt\n/build/\n!a\n**/[a-c]?\n", "MANIFEST.in": "graft src\nrecursive-exclude a *.t\n"}
    for back_end, settings in BACK_ENDS.items():
        text = builders.PYPROJECT.replace("hatchling.build", back_end).replace('"hatchling"', '"setuptools"')
        files = _project(runtime=builders.PYTHON) | patterns
        files["pyproject.toml"] = text.replace("version =", FIELDS) + settings
        names = {"hatchling.build": [".gitignore"], "setuptools.build_meta": ["MANIFEST.in"]}.get(back_end, [])
        slots += [Slot(PROJECT, files, name, "amadeus-catalog") for name in ("pyproject.toml", *names)]
    members = builders.wheel_members(runtime=builders.PYTHON)
    members[f"{builders.INFO}/METADATA"] += "Requires-Python: >=3.12\nRequires-Dist: a[b]>=1; extra == 'c'\n\nText\n"
    members[f"{builders.INFO}/RECORD"] += 'notes/__init__.py,sha256=abc,21\n"a,b",,\n'
    members[f"{builders.INFO}/entry_points.txt"] += "[console_scripts]\nnotes = notes:main [a]\n"
    return slots + [Slot(WHEEL, members, name, "amadeus-catalog") for name in members if builders.INFO in name]


def projects(data):
    """pyproject.toml under each build back end, MANIFEST.in, .gitignore, a wheel's metadata and pip's rules."""
    _judge(_project_slots(), data)


def projects_seeds():
    return _seeds(_project_slots())


@cache
def _amadeus_slots():
    server = builders.stdio(args=["-m", "notes", "--key=${config.key}", "${package}/inner.py"], env={"A": "${data}"})
    samples = [
        (_project(**builders.WITH_RUNNER) | {"src/notes/__init__.py": PYTHON}, "__init__.py"),
        (_project(**builders.WITH_RUNNER) | {"src/notes/__init__.py": PYTHON}, "inner.py"),
        (_project() | {"src/notes/skills/notes/SKILL.md": SKILL + LINKS}, "skills/notes/SKILL.md"),
        (_project(runtime=builders.PYTHON, contributes=server, config={"key": builders.SECRET}), builders.MANIFEST),
    ]
    return [Slot(PROJECT, files, f"src/notes/{name}", "amadeus-host") for files, name in samples]


def amadeus(data):
    """Python imports, a skill's links, and shell syntax in a server's arguments."""
    _judge(_amadeus_slots(), data)


def amadeus_seeds():
    return _seeds(_amadeus_slots())
