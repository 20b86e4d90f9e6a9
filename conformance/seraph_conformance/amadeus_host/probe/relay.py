"""The probe's Runner. This file is copied into each probe package, so it uses the standard library alone.

It decides nothing: it reports how it was started and each line that it reads to the suite, over loopback, and does as
it is told. It exits when that connection closes, so it cannot outlive the check, whatever the Host does.
"""

import json
import os
import signal
import socket
import sys
import threading
from typing import Any

LINE = b"L"
STDIN_CLOSED = b"E"


def report_stdin(suite: socket.socket, reading: threading.Event) -> None:
    for line in sys.stdin.buffer:
        pauses = not reading.is_set()  # Decided first, so that an order prompted by this line lets one more through.
        suite.sendall(LINE + line.removesuffix(b"\n") + b"\n")
        if pauses:
            reading.wait()
    suite.sendall(STDIN_CLOSED + b"\n")


def obey(order: str, value: Any, reading: threading.Event) -> None:
    if order in ("stdout", "stderr"):
        stream = getattr(sys, order).buffer
        stream.write(value.encode() + b"\n")
        stream.flush()
    elif order == "read":
        (reading.set if value else reading.clear)()
    elif order == "resist_stopping":
        import subprocess

        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        quiet = subprocess.DEVNULL
        subprocess.Popen([sys.executable, "-I", __file__, "child"], stdin=quiet, stdout=quiet, stderr=quiet)
    elif order == "exit":
        os._exit(value)


def main() -> None:
    with open(os.path.join(os.path.dirname(__file__), "suite.json"), encoding="utf-8") as file:
        address = json.load(file)
    suite = socket.create_connection(("127.0.0.1", address["port"]))
    suite.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    is_child = sys.argv[1:] == ["child"]
    launch = {"argv": sys.orig_argv, "env": dict(os.environ), "cwd": os.getcwd(), "prefix": sys.prefix}
    suite.sendall(json.dumps({"token": address["token"], "child": is_child, "launch": launch}).encode() + b"\n")
    reading = threading.Event()
    reading.set()
    if not is_child:
        threading.Thread(target=report_stdin, args=(suite, reading), daemon=True).start()
    try:
        for line in suite.makefile("rb"):
            order, value = json.loads(line)
            try:
                obey(order, value, reading)
            except OSError:
                continue  # the Host closed a pipe: whether the probe then exits is for the check to say
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
