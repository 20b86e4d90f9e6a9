"""Runners that are odd but lawful, and Runners that would hang a careless Host."""

import json
import os
import subprocess
import sys
import threading
import time

from tests.conformance.amadeus_runner.faults.common import delayed, die, each_item, hang
from tests.conformance.amadeus_runner.puppet import Puppet, require
from tests.conformance.faults import Patch, after, before, instead, returns, skips, takes

_turn = threading.Lock()


def in_turn(original, puppet, job):
    with _turn:
        return original(puppet, job)


def in_two_writes(original, puppet, line):
    spaced = json.dumps(json.loads(line), ensure_ascii=False, sort_keys=True, separators=(" , ", " : "))
    with puppet.lock:
        original(puppet, spaced[:9].encode())
        original(puppet, spaced[9:].encode() + b"\r\n")


def a_few_more(original, puppet, job):
    """It notices a cancel two chunks late."""
    job.late = getattr(job, "late", 0) + job.cancelled.is_set()
    return time.sleep(puppet.pace) if job.late <= 2 else original(puppet, job)


def small_pages(puppet, job):
    job.params["limit"] = min(job.params["limit"], 7)


def warming_up(original, puppet, report):
    original(puppet, report | {"health": "error", "detail": "Loading the model."})
    threading.Timer(0.1, lambda: (setattr(puppet, "warm", True), original(puppet, report))).start()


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


def after_the_handshake(answer):
    def requested(original, puppet, id, method, params):
        return original(puppet, id, method, params) if method == "initialize" else answer(puppet, id)

    return [Patch(Puppet, "requested", requested), skips(Puppet, "notified")]


ODDITIES = {
    "refuses-everything": after_the_handshake(lambda p, id: p.error(id, -32601)),
    "does-nothing": after_the_handshake(lambda p, id: p.result(id, {})),
    "lawful": [
        Patch(Puppet, "write", in_two_writes),
        instead(Puppet, "ready", lambda p: p.send({"method": "ready"})),
        after(Puppet, "ready", lambda p: p.send({"method": "x-log", "params": ["an unknown notification \u2028"]})),
        after(Puppet, "ready", lambda p: print("Traceback: only a log line \x1b[31m", "x" * 200_000, file=sys.stderr)),
        returns(Puppet, "registration", lambda r: r | {"contributions": r["contributions"][::-1], "extra": None}),
        takes(
            Puppet, "health", lambda r: r if r["detail"] else {"kind": r["kind"], "id": r["id"], "health": "degraded"}
        ),
        delayed("health", 0.02),
        delayed("invalid", 0.02),
        Patch(Puppet, "synthesize", in_turn),
        Patch(Puppet, "pause", a_few_more),
        returns(Puppet, "synthesize", lambda r: r | {"duration_ms": round(r["duration_ms"] * 1.005)}),
        each_item("query", label="\U0001f375" * 80, observed_at="2026-09-21t10:12:00.5+08:00", confidence=1),
        before(Puppet, "page", small_pages),
        returns(Puppet, "page", lambda page: {"next_cursor": None} | page),
        returns(Puppet, "export", lambda result: {"path": "export.json"}),
        Patch(Puppet, "ask", lambda original, p, id, *rest: original(p, f"own-{id}", *rest)),
        after(Puppet, "shutdown", lambda p, id: p.leave()),
    ],
    "warms-up": [
        Patch(Puppet, "health", warming_up),
        before(Puppet, "begin", lambda p, job: require(hasattr(p, "warm"), -32002)),
    ],
    "dies-at-once": [instead(Puppet, "run", lambda p: sys.exit("No model found"))],
    "never-reads": [instead(Puppet, "run", hang)],
    "stops-reading": [after(Puppet, "initialize", hang)],
    "closes-stdout": [after(Puppet, "initialize", lambda *_: (os.close(1), hang()))],
    "dies-at-work": [instead(Puppet, "in_background", die)],
    "never-finishes": [instead(Puppet, "release", hang), skips(Puppet, "cancel")],
    "floods-junk": [instead(Puppet, "run", flood(b"junk\n"))],
    "floods-one-line": [instead(Puppet, "run", flood(b"x" * 1000))],
    "floods-audio": [
        instead(Puppet, "pieces", lambda p, job: iter(lambda: bytes(2**20), None)),
    ],
    "leaks-stdout": [before(Puppet, "leave", leak_stdout)],
    "leaves-a-stray": [after(Puppet, "initialize", start_a_stray)],
    "hangs-with-a-stray": [after(Puppet, "initialize", start_a_stray), after(Puppet, "initialize", hang)],
    "prints-for-an-unknown-tts-method": [
        before(Puppet, "requested", lambda p, id, method, params: method == "tts.unknown" and p.write(b"Unknown\n"))
    ],
    "records-work": [before(Puppet, "requested", record_work)],
}
