"""Runs a suite from a temporary copy of the kit, in which files of a reference implementation are replaced."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from suites import PACKAGE

_PYTEST = ["-m", "pytest", "-p", "seraph_conformance", "-p", "mutation_plugin", "--conformance-strict", "-x", "-q"]


@dataclass(frozen=True)
class Run:
    failure: str | None
    """The first test that failed, or how else the run went wrong."""
    starts: list[tuple[float, str]]
    seconds: float
    output: str


class KitCopy:
    def __init__(self, folder):
        self.folder = folder
        self.package = folder / "kit" / PACKAGE.name
        shutil.copytree(PACKAGE, self.package, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(Path(__file__).with_name("mutation_plugin.py"), self.package.parent)

    @contextmanager
    def replaced(self, sources):
        """Give these files of the copy other text, for the length of a `with` block."""
        originals = {path: path.read_text("utf-8") for path in sources}
        _write(sources)
        try:
            yield
        finally:
            _write(originals)

    def run(self, options, limit, tests=None):
        """Run the suite, or these tests of it, until the first failure or for `limit` seconds."""
        variables = {**os.environ, "PYTHONPATH": str(self.package.parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            folder, began = Path(name), time.monotonic()
            (folder / "selected.json").write_text(json.dumps(tests))
            (folder / "tests.jsonl").touch()
            status, output = _run([sys.executable, *_PYTEST, *options], folder, variables, limit)
            events = [json.loads(line) for line in (folder / "tests.jsonl").read_text().splitlines()]
        starts = [(moment, test) for event, moment, test in events if event == "started"]
        failure = next((test.partition("::test_")[2] for event, _, test in events if event == "failed"), None)
        if failure is None and status != 0:
            failure = "the time limit" if status is None else f"exit status {status}"
        return Run(failure, starts, time.monotonic() - began, output)


def _write(sources):
    for path, source in sources.items():
        path.write_text(source, "utf-8")
        # Python would trust the byte code of a file with the same size that was written in the same second.
        for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
            cached.unlink()


def _run(command, folder, variables, limit):
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output) as process:
            try:
                status = process.wait(limit)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                _end(process)
        output.seek(0)
        return status, output.read()


def _end(process):
    process.terminate()  # The kit then ends the processes that it started.
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
