"""A target for the files of a repository that steer a run. An input's first byte says which file the rest is."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from benchmarks.fuzz.packages import ROOT, require_verdict
from seraph_validator import settings
from seraph_validator.commands.diff.policy import Policy
from seraph_validator.commands.gate.settings_changes import Settings, settings_changes
from seraph_validator.core.files import git, gitignore
from seraph_validator.dialects.description import Right
from seraph_validator.options import UsageError
from seraph_validator.pipeline import validate_targets
from seraph_validator.settings.baseline import load_baseline, write_baseline
from tests.validator.packages import seraph_package

SCRATCH = tempfile.TemporaryDirectory()
HOME = Path(SCRATCH.name).resolve()
PACKAGE = str(seraph_package(HOME / "packs/notes", {"skills/unlisted.md": ""}))
FOLDERS = [("packs",), ("packs", "notes"), ("build", "a b"), ("é", "[a]", "c.d")]
POLICY = b'[policy]\ntools = ["read_file"]\nhosts = ["*.example.com"]\nnetwork = true\nmax-risk = "medium"\n'


def _write(name, content):
    (HOME / name).write_bytes(content)
    return str(HOME / name)


def _settings(content, name="seraph-kit.toml"):
    """Settings are refused with a `UsageError`, or a run and the gate can use them."""
    with suppress(UsageError):
        file = _write(name, content)
        _, options = settings.resolve([PACKAGE], file, baseline="", installed=())
        require_verdict(validate_targets([PACKAGE], options).findings)
        read = Settings.read(HOME, file)
        assert not settings_changes(read, read)
        assert all(change.text for change in settings_changes(Settings.read(HOME, None), read))
        assert not Policy.of(read.table).allows(Right("address", "http://a.example.com/"))


def _pyproject(content):
    _settings(content, "pyproject.toml")


def _baseline(content):
    """A baseline is refused, or it can be used, and what is written over it can be read again."""
    file = _write("baseline.json", content)
    try:
        _, options = settings.resolve([PACKAGE], None, baseline=file)
    except UsageError:
        return
    report = validate_targets([PACKAGE], options)
    require_verdict(report.findings)
    assert write_baseline(options.baseline, report, options) == load_baseline(file).entries.total()


def _gitignore(content):
    _write(".gitignore", content)
    for folder, outermost in gitignore.ignored_folders(str(HOME), FOLDERS, set()).items():
        assert folder[: len(outermost)] == outermost


def _index(content):
    """What `git ls-files -z` prints. The sorted search must find what a plain one does."""
    names = os.fsdecode(content).split("\0")
    index = git.Index(str(HOME), names)
    for parts in FOLDERS:
        path = "/".join(parts)
        is_held = any(f"{name}/".startswith(f"{path}/") or path.startswith(f"{name}/") for name in names)
        assert index.holds(str(HOME / path)) == is_held or "." in names


READERS = (_settings, _pyproject, _baseline, _gitignore, _index)


def files(data):
    READERS[data[0] % len(READERS) if data else 0](data[1:])


def files_seeds():
    own = (ROOT / "tests/released/stored/settings/own-file/seraph-kit.toml").read_bytes()
    entry = {"file": "packs/notes/manifest.yaml", "rule": "unlisted-file", "message": "m", "fingerprint": "a" * 16}
    findings = [entry, entry | {"rule": "same-package-id", "tree": "packs"}]
    seeds = (
        own + POLICY,
        (ROOT / "tests/released/stored/settings/pyproject/pyproject.toml").read_bytes(),
        json.dumps({"schema_version": 1, "profile": "runtime", "findings": findings}).encode(),
        b"build/\n/packs/**\n!notes\n\\[a]\n*.[a-d]\n# comment\n",
        b"packs/notes/manifest.yaml\0build\0packs0\0",
    )
    return [bytes([number]) + seed for number, seed in enumerate(seeds)]
