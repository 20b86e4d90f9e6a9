"""The probe's Runner. This file is copied into each probe package, so it uses the standard library alone.

It decides nothing: it reports how it was started and each line that it reads to the suite, over loopback, and does as
it is told. It exits when that connection closes, so it cannot outlive the check, whatever the Host does.

A Host launches its SDK, not the probe, so the probe takes the process over: `before_sdk` or else `from_sdk`.
"""

import contextlib
import gc
import importlib.util
import io
import itertools
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, BinaryIO, NoReturn

LINE = b"L"
STDIN_CLOSED = b"E"


def before_sdk(module: str) -> NoReturn:
    """Called while Python starts up to run the SDK's `module`. Nothing has been read yet."""
    relay(sys.stdin.buffer, sys.stdout.buffer, has_sdk=importlib.util.find_spec(module) is not None)


def from_sdk() -> NoReturn:
    """Called when the SDK looks up `runtime.entry`.

    By then SDK 0.1.0 has read `initialize`, and has pointed `sys.stdout` at stderr. Another SDK may also have moved
    the wire to descriptors of its own.
    """
    stdin = _moved_stream(io.BufferedReader) or sys.stdin.buffer
    stdout = _moved_stream(io.BufferedWriter) or os.fdopen(1, "wb", closefd=False)
    relay(itertools.chain(_consumed_initialize(), stdin), stdout, sees_every_line=False)


def _moved_stream(kind: type[Any]) -> Any:
    streams = (each for each in gc.get_objects() if isinstance(each, kind) and not each.closed)
    return next((each for each in streams if isinstance(each.name, int) and each.name > 2), None)


def _consumed_initialize() -> list[bytes]:
    """The request that the SDK is handling, from its local variables: as it came, if the SDK kept the line."""
    values = list(_local_values(sys._getframe().f_back))
    lines = [value.encode() if isinstance(value, str) else value for value in values if isinstance(value, str | bytes)]
    for line in lines:
        with contextlib.suppress(ValueError):
            if _is_initialize(json.loads(line)):
                return [line]
    return [json.dumps(value).encode() for value in values if _is_initialize(value)][:1]


def _local_values(frame: FrameType | None) -> Iterator[object]:
    while frame is not None:
        yield from frame.f_locals.values()
        frame = frame.f_back


def _is_initialize(value: object) -> bool:
    return isinstance(value, dict) and value.get("method") == "initialize"


def report_stdin(stdin: Iterable[bytes], suite: socket.socket, reading: threading.Event) -> None:
    for line in stdin:
        pauses = not reading.is_set()  # Decided first, so that an order prompted by this line lets one more through.
        suite.sendall(LINE + line.removesuffix(b"\n") + b"\n")
        if pauses:
            reading.wait()
    suite.sendall(STDIN_CLOSED + b"\n")


def obey(order: str, value: Any, streams: dict[str, BinaryIO], reading: threading.Event) -> None:
    if order in streams:
        streams[order].write(value.encode() + b"\n")
        streams[order].flush()
    elif order == "read":
        (reading.set if value else reading.clear)()
    elif order == "resist_stopping":
        import subprocess

        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        quiet = subprocess.DEVNULL
        subprocess.Popen([sys.executable, "-I", __file__, "child"], stdin=quiet, stdout=quiet, stderr=quiet)
    elif order == "exit":
        os._exit(value)


def relay(stdin: Iterable[bytes], stdout: BinaryIO, *, has_sdk: bool = True, sees_every_line: bool = True) -> NoReturn:
    with open(os.path.join(os.path.dirname(__file__), "suite.json"), encoding="utf-8") as file:
        address = json.load(file)
    suite = socket.create_connection(("127.0.0.1", address["port"]))
    suite.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    is_child = sys.argv[1:] == ["child"]
    launch = {
        "argv": sys.orig_argv,
        "env": dict(os.environ),
        "cwd": os.getcwd(),
        "prefix": sys.prefix,
        "has_sdk": has_sdk,
        "sees_every_line": sees_every_line,
    }
    suite.sendall(json.dumps({"token": address["token"], "child": is_child, "launch": launch}).encode() + b"\n")
    streams = {"stdout": stdout, "stderr": os.fdopen(2, "wb", closefd=False)}
    reading = threading.Event()
    reading.set()
    if not is_child:
        threading.Thread(target=report_stdin, args=(stdin, suite, reading), daemon=True).start()
    try:
        for line in suite.makefile("rb"):
            order, value = json.loads(line)
            try:
                obey(order, value, streams, reading)
            except OSError:
                continue  # the Host closed a pipe: whether the probe then exits is for the check to say
    finally:
        os._exit(0)


if __name__ == "__main__":
    relay(sys.stdin.buffer, sys.stdout.buffer)
