"""Runners that are odd but lawful, and Runners that would hang a careless Host."""

import json
import os
import subprocess
import sys
import threading
import time

from tests.conformance.amadeus_runner.bends import Bend, after, before, delayed, each_item, instead, returns, takes
from tests.conformance.amadeus_runner.faults import die, hang, nothing
from tests.conformance.amadeus_runner.puppet import require

_turn = threading.Lock()


def in_turn(puppet, original, job):
    with _turn:
        return original(job)


def in_two_writes(puppet, original, line):
    spaced = json.dumps(json.loads(line), ensure_ascii=False, sort_keys=True, separators=(" , ", " : "))
    with puppet.lock:
        original(spaced[:9].encode())
        original(spaced[9:].encode() + b"\r\n")


def a_few_more(puppet, original, job):
    """It notices a cancel two chunks late."""
    job.late = getattr(job, "late", 0) + job.cancelled.is_set()
    return time.sleep(puppet.pace) if job.late <= 2 else original(job)


def small_pages(puppet, job):
    job.params["limit"] = min(job.params["limit"], 7)


def warming_up(puppet, original, report):
    original(report | {"health": "error", "detail": "Loading the model."})
    threading.Timer(0.1, lambda: (setattr(puppet, "warm", True), original(report))).start()


def flood(line):
    def pour(puppet, *arguments):
        while True:
            puppet.write(line * 1000)

    return pour


def start_a_stray(puppet, *arguments):
    """A descendant in a session of its own, which holds the pipes and outlives the Runner."""
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"], start_new_session=True)
    with open(puppet.config["record"], "a") as record:
        print(os.getpid(), child.pid, file=record)


def leak_stdout(puppet, *arguments):
    """An orphan that cannot be traced, and keeps stdout open for a while after the Runner has gone."""
    script = "exec 9>&1 </dev/null >/dev/null 2>&1; sleep 2 &"
    subprocess.run(["sh", "-c", script], start_new_session=True, check=True)


def record_work(puppet, id, method, params):
    if method in ("tts.synthesize", "asr.transcribe") and puppet.initialized:
        size = len(str(params.get("text", params.get("pcm_s16le")))) if isinstance(params, dict) else 0
        with open(puppet.config["record"], "a") as record:
            print(method, size, file=record)


ODDITIES = {
    "lawful": [
        Bend("write", in_two_writes),
        instead("ready", lambda p: p.send({"method": "ready"})),
        after("ready", lambda p: p.send({"method": "x-log", "params": ["an unknown notification \u2028"]})),
        after("ready", lambda p: print("Traceback: only a log line \x1b[31m", "x" * 200_000, file=sys.stderr)),
        returns("registration", lambda r: r | {"contributions": r["contributions"][::-1], "extra": None}),
        takes("health", lambda r: r if r["detail"] else {"kind": r["kind"], "id": r["id"], "health": "degraded"}),
        delayed("health", 0.02),
        delayed("invalid", 0.02),
        Bend("synthesize", in_turn),
        Bend("pause", a_few_more),
        returns("synthesize", lambda r: r | {"duration_ms": round(r["duration_ms"] * 1.005)}),
        each_item("query", label="\U0001f375" * 80, observed_at="2026-09-21t10:12:00.5+08:00", confidence=1),
        before("page", small_pages),
        returns("page", lambda page: {"next_cursor": None} | page),
        returns("export", lambda result: {"path": "export.json"}),
        Bend("ask", lambda p, original, id, *rest: original(f"own-{id}", *rest)),
        after("shutdown", lambda p, id: p.leave()),
    ],
    "warms-up": [Bend("health", warming_up), before("begin", lambda p, job: require(hasattr(p, "warm"), -32002))],
    "dies-at-once": [instead("run", lambda p: sys.exit("No model found"))],
    "never-reads": [instead("run", hang)],
    "stops-reading": [after("initialize", hang)],
    "closes-stdout": [after("initialize", lambda *_: (os.close(1), hang()))],
    "dies-at-work": [instead("in_background", die)],
    "never-finishes": [instead("release", hang), instead("cancel", nothing)],
    "floods-junk": [instead("run", flood(b"junk\n"))],
    "floods-one-line": [instead("run", flood(b"x" * 1000))],
    "floods-audio": [
        instead("pieces", lambda p, job: iter(lambda: bytes(2**20), None)),
    ],
    "leaks-stdout": [before("leave", leak_stdout)],
    "leaves-a-stray": [after("initialize", start_a_stray)],
    "hangs-with-a-stray": [after("initialize", start_a_stray), after("initialize", hang)],
    "records-work": [before("requested", record_work)],
}
