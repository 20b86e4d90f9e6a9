"""Runs the validator under test: once for each vector and command, several at a time, and under a time limit."""

import re
import tempfile
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from seraph_conformance.core import HarnessError, TargetUnavailable, skip
from seraph_conformance.core.processes import ProcessTree
from seraph_conformance.validator.answers import Answer
from seraph_conformance.validator.options import ValidatorOptions
from seraph_conformance.validator.vector_files import Vector

Command = tuple[str, ...]

_PLACEHOLDER = re.compile(r"\{(path|dialect|release|)\}")
_MOST_OUTPUT = 8 * 1024 * 1024


class ValidatorDriver:
    def __init__(self, options: ValidatorOptions) -> None:
        self.options = options
        self._pool = ThreadPoolExecutor(options.jobs)
        self._answers: dict[tuple[Command, Vector], Future[Answer]] = {}
        self._lock = threading.Lock()
        self._running: set[ProcessTree] = set()
        self._closed = False

    def start(self, command: Command, vectors: Iterable[Vector]) -> None:
        """Work ahead on vectors whose answers will be asked for."""
        for vector in vectors:
            if (command, vector) not in self._answers:
                self._answers[command, vector] = self._pool.submit(self._validate, command, vector)

    def answer(self, command: Command, vector: Vector) -> Answer:
        self.start(command, [vector])
        return self._answers[command, vector].result()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()
        self._pool.shutdown()

    def _validate(self, command: Command, vector: Vector) -> Answer:
        # No name in the path tells of the vector, or looks like a folder that a validator would pass over.
        with tempfile.TemporaryDirectory(prefix="seraph-kit-", ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            try:
                package = vector.write(scratch / "root" / "package")
            except OSError as error:
                if vector.symlinks:
                    skip(f"symbolic links cannot be made here: {error.strerror}")
                raise HarnessError(f"The package could not be written: {error}") from None
            return self.run(self._filled(command, vector, package), scratch)

    def _filled(self, command: Command, vector: Vector, package: Path) -> Command:
        values = {"": str(package), "path": str(package), "dialect": vector.dialect}
        values["release"] = self.options.seraph_release
        if not any("{path}" in word or "{}" in word for word in command):
            command = (*command, "{path}")
        return tuple(_PLACEHOLDER.sub(lambda match: values[match[1]], word) for word in command)

    def run(self, command: Command, scratch: Path) -> Answer:
        stdout, stderr, started = scratch / "stdout", scratch / "stderr", time.perf_counter()
        with self._lock:
            if self._closed:
                raise HarnessError("The run has ended.")
            try:
                process = ProcessTree(command, cwd=self.options.folder, log=stdout, error_log=stderr)
            except OSError as error:
                raise TargetUnavailable(f"{command[0]} cannot be started: {error.strerror}") from None
            self._running.add(process)
        status = process.wait(self.options.timeout)
        seconds = time.perf_counter() - started
        process.kill()
        with self._lock:
            self._running.remove(process)
        return Answer(command, status, _text(stdout), _text(stderr), seconds, status in self.options.refusal_statuses)


def _text(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MOST_OUTPUT)
