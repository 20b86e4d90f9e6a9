"""Altered wheels get our verdict and that of real pip, which installs them for the Host's platform, offline."""

import json
import os
import subprocess
import sys

import pytest

from seraph_validator import validate
from seraph_validator.dialects.amadeus.wheels.archive import Archive
from seraph_validator.dialects.amadeus.wheels.pip_rules import site_sources
from tests.validator.amadeus.builders import (
    ENTRY_POINTS,
    INFO,
    METADATA,
    PYTHON,
    WHEEL_NAME,
    archive,
    verdicts,
    wheel,
    wheel_members,
)

META, POINTS, WHEEL, DATA = f"{INFO}/METADATA", f"{INFO}/entry_points.txt", f"{INFO}/WHEEL", "notes-1.0.0.data"
HOST = "--platform win_amd64 --python-version 3.12.10 --implementation cp --only-binary=:all:"
# One process for all wheels, since starting pip takes longer than an install.
INSTALL_ALL = f"""
import json, sys
from pip._internal.cli.main import main
options = "install --isolated --no-index --no-compile --disable-pip-version-check -qqq {HOST}".split()
options.append("--use-deprecated=legacy-certs")  # loading the system's takes longer than an install, too
print(json.dumps([main([*options, "--target", path + ".site", path]) == 0 for path in sys.argv[1:]]))
"""


def named(name):
    return {"name": name}


def changed(members, **keys):
    return {"members": members, **keys}


def info_at(folder):
    own = {name: text for name, text in wheel_members().items() if name.startswith(INFO)}
    return changed(dict.fromkeys(own) | {name.replace(INFO, folder): text for name, text in own.items()})


def script(line):
    return changed({POINTS: f"{ENTRY_POINTS}[console_scripts]\n{line}\n"})


def versioned(version):
    return changed({META: METADATA.replace("1.0.0", version)}, version=version)


ALTERED = {
    "unaltered": {},
    "browser's copy": named("notes-1.0.0-py3-none-any (1).whl"),
    "capital suffix": named("notes-1.0.0-py3-none-any.WHL"),
    "bare name": named("notes.whl"),
    "other distribution": named("voice-1.0.0-py3-none-any.whl"),
    "other spelling": named("Notes-1.0.0-py3-none-any.whl"),
    "other version": named("notes-2.0-py3-none-any.whl"),
    "no version": named("notes-latest-py3-none-any.whl"),
    "build tag": named("notes-1.0.0-1-py3-none-any.whl"),
    "bad build tag": named("notes-1.0.0-final-py3-none-any.whl"),
    "python 2": named("notes-1.0.0-py2-none-any.whl"),
    "python 2 and 3": named("notes-1.0.0-py2.py3-none-any.whl"),
    "python 3.13": named("notes-1.0.0-py313-none-any.whl"),
    "windows": named("notes-1.0.0-cp312-cp312-win_amd64.whl"),
    "stable abi": named("notes-1.0.0-cp39-abi3-win_amd64.whl"),
    "older abi": named("notes-1.0.0-cp311-cp311-win_amd64.whl"),
    "32 bits": named("notes-1.0.0-py3-none-win32.whl"),
    "linux": named("notes-1.0.0-cp312-cp312-manylinux2014_x86_64.whl"),
    "no WHEEL": changed({WHEEL: None}),
    "no Wheel-Version": changed({WHEEL: "Tag: py3-none-any\n"}),
    "WHEEL with a BOM": changed({WHEEL: "\ufeffWheel-Version: 1.0\n"}),
    "format 2": changed({WHEEL: "Wheel-Version: 2.0\n"}),
    "format 1.9": changed({WHEEL: "Wheel-Version: 1.9\nTag: py2-none-any\n"}),
    "no RECORD": changed({f"{INFO}/RECORD": None}),
    "stale RECORD": changed({f"{INFO}/RECORD": "notes/__init__.py,sha256=stale,1\nnotes/gone.py,,\n"}),
    "RECORD in a code page": changed({f"{INFO}/RECORD": b"caf\xe9,,\n"}),
    "second dist-info": changed({"other-1.dist-info/LICENSE": ""}),
    "nested dist-info": info_at(f"notes/{INFO}"),
    "misnamed dist-info": info_at("voice-1.0.0.dist-info"),
    "dist-info of another version": info_at("notes-2.dist-info"),
    "no Metadata-Version": changed({META: METADATA.partition("\n")[2]}),
    "unknown scheme": changed({f"{DATA}/bogus/x.txt": ""}),
    "file in data": changed({f"{DATA}/x.txt": ""}),
    "data file": changed({"model.data": ""}),
    "schemes": changed(
        {f"{DATA}/{path}": path for path in ("purelib/notes/__init__.py", "platlib/more.py", "data/share/a.txt")}
        | {f"{DATA}/{path}": path for path in ("data/notes/skipped.txt", "data/lib/python/notes/late.py")}
    ),
    "script": script("notes = notes.cli:main.run [extra]"),
    "script without a function": script("notes = notes.cli"),
    "script with two colons": script("notes = notes:cli:main"),
    "colon for equals": changed({POINTS: ENTRY_POINTS.replace(" = ", ": ")}),
    "semicolon comment": changed({POINTS: f"{ENTRY_POINTS}; a comment\n"}),
    "hash comment": changed({POINTS: f"; first\n{ENTRY_POINTS}# a comment\n"}),
    "not PEP 440": versioned("1.0.0-alpha.beta"),
    "PEP 440 unnormalised": versioned("1.0.0-rc.1"),
    "later Python": changed({META: f"{METADATA}Requires-Python: >=3.13\n"}),
    "this Python": changed({META: f"{METADATA}Requires-Python: ==3.12.*\n"}),
    "unreadable Python": changed({META: f"{METADATA}Requires-Python: three\n"}),
}


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    """Each wheel, and whether pip installed it."""
    paths = [wheel(tmp_path_factory.mktemp("wheel"), runtime=PYTHON, **change) for change in ALTERED.values()]
    variables = os.environ | {"_PIP_USE_IMPORTLIB_METADATA": "1"}  # as it does on the Host's Python
    done = subprocess.run([sys.executable, "-c", INSTALL_ALL, *paths], capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr
    return dict(zip(ALTERED, zip(paths, json.loads(done.stdout), strict=True), strict=True))


@pytest.mark.fires("wheel-file-name", "wheel-tags", "python-mismatch")
@pytest.mark.slow
def test_our_verdict_is_pips_and_each_refusal_is_one_error(installs):
    errors = {
        name: sum(finding.severity == "error" for finding in validate(path, profile="amadeus-host").findings)
        for name, (path, _) in installs.items()
    }
    assert errors == {name: 0 if is_installed else 1 for name, (_, is_installed) in installs.items()}
    assert installs["unaltered"][1]

    path, _ = installs["schemes"]
    site = path.with_name(f"{path.name}.site")
    files = (file for file in site.rglob("*") if file.is_file() and INFO not in file.parts)
    with Archive(str(path)) as opened:
        sources = site_sources(opened)
        predicted = {name: opened.read(source.name) for name, source in sources.items() if INFO not in name}
    assert predicted == {file.relative_to(site).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize(
    "name", ["browser's copy", "linux", "no WHEEL", "no RECORD", "unknown scheme", "colon for equals", "later Python"]
)
def test_a_wheel_without_a_runtime_never_meets_pip(name, tmp_path):
    assert verdicts(wheel(tmp_path, **ALTERED[name]), "amadeus-host") == []


@pytest.mark.parametrize("name", ["linux", "later Python"])
def test_what_only_the_experimental_host_refuses_is_a_warning_by_default(name, tmp_path):
    (verdict,) = verdicts(wheel(tmp_path, runtime=PYTHON, **ALTERED[name]))
    assert verdict.startswith("warning")


def test_a_skill_must_be_there_before_pip_runs(tmp_path):
    members = wheel_members(runtime=PYTHON)
    members[f"{DATA}/purelib/notes/skills/notes/SKILL.md"] = members.pop("notes/skills/notes/SKILL.md")
    assert verdicts(archive(tmp_path / WHEEL_NAME, members)) == ["missing-file"]
