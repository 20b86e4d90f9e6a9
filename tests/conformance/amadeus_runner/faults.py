"""Faulty Runners: for each requirement, one or more ways to break it."""

import base64
import json
import os
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.amadeus_runner.puppet import REVOKED_KEY, Puppet, Refused, require
from tests.conformance.faults import Fault, Patch, after, before, by_id, instead, returns, skips, takes

HURRY = ("--amadeus-runner-time-scale=0.2",)
SHORT_PATIENCE = ("--amadeus-runner-timeout=1",)
REVOKED = (f"--amadeus-runner-failing=api_key={REVOKED_KEY}",)


@dataclass(frozen=True)
class FaultInPackage(Fault):
    """A fault that shows only with other contributions than its requirement suggests."""

    kinds: str = ""


def kinds_for(fault):
    """The contributions of the package on which the fault is tried, as `write_package` takes them."""
    if isinstance(fault, FaultInPackage):
        return fault.kinds
    return {"ASR": "asr", "CTX": "memory", "MEM": "memory", "EVT": "work"}.get(fault.requirement[:3], "tts")


def delayed(method, seconds):
    return Patch(Puppet, method, lambda original, *arguments: threading.Timer(seconds, original, arguments).start())


def each_item(method, **members):
    return returns(Puppet, method, lambda result: result | {"items": [item | members for item in result["items"]]})


def die(*arguments):
    os._exit(3)


def hang(*arguments):
    threading.Event().wait()


def nothing(*arguments):
    pass


def secret(puppet):
    return puppet.secrets.get("api_key", "")


def chunks(change):
    return takes(Puppet, "chunk", lambda chunk: chunk | change(chunk))


def audio(change):
    return chunks(lambda chunk: {"pcm_s16le": base64.b64encode(change(base64.b64decode(chunk["pcm_s16le"]))).decode()})


def refuses_speech(condition):
    return before(Puppet, "check_speech", lambda puppet, params: require(not condition(params)))


def refuses(method, condition, code=-32602):
    return before(Puppet, method, lambda puppet, job: require(not condition(job.params), code))


def dies_on(method, condition):
    return before(Puppet, method, lambda puppet, *arguments: condition(*arguments) and die())


def errors(change):
    return Patch(
        Puppet, "error", lambda original, puppet, id, code, data=None: original(puppet, id, *change(puppet, code, data))
    )


def swaps_code(old, new):
    return errors(lambda puppet, code, data: (new if code == old else code, data))


def writes_to_package(make):
    return after(
        Puppet, "initialize", lambda puppet, *_: Path(puppet.paths["package"], "trace").write_text(make(puppet))
    )


def deaf_to_cancel(puppet, job):
    time.sleep(0.02)


def truncating(original, puppet, job):
    try:
        yield from original(puppet, job)
    except Refused:
        return


def buffering(original, puppet, job):
    pieces = list(original(puppet, job))
    time.sleep(0.4)
    return pieces


def shared_buffer(original, puppet, job):
    for piece in original(puppet, job):
        puppet.piece = piece
        time.sleep(0.02)
        yield puppet.piece


def keeps_streaming(puppet, job):
    for seq in range(1000, 1020 if job.cancelled.is_set() else 0):
        puppet.chunk({"request_id": job.id, "seq": seq, "sample_rate": 8000, "pcm_s16le": "AAAA" * 2})
        time.sleep(0.02)


def stale_query(original, puppet, job):
    if job.method != "context.query":
        return original(puppet, job)
    return threading.Timer(0.06, puppet.result, (job.id, puppet.query(job))).start()


def late_query(original, puppet, job):
    if job.method != "context.query":
        return original(puppet, job)
    return threading.Timer(0.1, original, (puppet, job)).start()


def forgets_only_the_first(forget, puppet, job):
    before = dict(puppet.memories)
    result = forget(puppet, job)
    puppet.memories |= {ref: before[ref] for ref in result["forgotten"][1:]}
    return result


def asks_and_discards(puppet, params):
    puppet.asked += 1
    puppet.ask(puppet.asked, "host.presentation.notify", {"fact": "Something happened.", "urgency": "low"})
    next((line for line in sys.stdin.buffer if "method" not in json.loads(line)), None)


def export_elsewhere(puppet, result):
    return {"path": os.path.join(puppet.paths["package"], "amadeus-extension.json")}


def export_by_link(result):
    if not os.path.lexists("link"):
        os.symlink(".", "link")
    return {"path": "link/export.json"}


def remembers_too(puppet, *arguments):
    puppet.shadow = getattr(puppet, "shadow", {}) | puppet.memories


def frees_slot_late(original, puppet, job):
    return threading.Timer(0.25, original, [puppet, job]).start() if job.cancelled.is_set() else original(puppet, job)


def null_on_failure(original, puppet, job):
    try:
        return original(puppet, job)
    except Refused:
        return {"text": None}


def cancels_segment(puppet, id):
    segment = puppet.jobs[id].params["segment_id"] if id in puppet.jobs else None
    for job in list(puppet.jobs.values()):
        if job.params["segment_id"] == segment:
            job.cancelled.set()


def cancels_everything(puppet, id):
    for job in list(puppet.jobs.values()):
        job.cancelled.set()


def awaits_the_answer(puppet, id, *arguments):
    while "method" in json.loads(sys.stdin.buffer.readline() or "{}"):
        pass


def mistakes_request_for_answer(original, puppet, id, *arguments):
    return None if id in range(1, puppet.asked + 1) else original(puppet, id, *arguments)


SLOW = before(Puppet, "pause", lambda puppet, job: job.cancelled.wait(0.03))

_FAULTS = [
    Fault(
        "RPC-01",
        "banner",
        "is not one JSON value",
        [before(Puppet, "initialize", lambda p, *_: p.write(b"Loading the model...\n"))],
    ),
    Fault(
        "RPC-01",
        "print-on-cancel",
        "is not one JSON value",
        [before(Puppet, "cancel", lambda p, id: p.write(b"cancelled\n"))],
    ),
    Fault(
        "RPC-01",
        "no-version",
        'lacks "jsonrpc"',
        [takes(Puppet, "write", lambda line: line.replace(b'"jsonrpc": "2.0", "method"', b'"method"'))],
    ),
    Fault(
        "RPC-01",
        "unfinished-last-line",
        "does not end in a newline",
        [before(Puppet, "leave", lambda p: p.write(b'{"jsonrpc": "2.0", "method": "bye"}'))],
    ),
    Fault(
        "RPC-02",
        "huge-line",
        "is longer than 8,388,608 bytes",
        [after(Puppet, "ready", lambda p: p.send({"method": "log", "params": {"text": "x" * 2**23}}))],
    ),
    Fault("RPC-03", "id-as-text", 'was answered as "0"', [takes(Puppet, "ping", str)]),
    Fault(
        "RPC-03",
        "id-zero-is-false",
        "ping with the id 0",
        [Patch(Puppet, "ping", lambda original, p, id: id and original(p, id))],
        HURRY,
    ),
    Fault("RPC-03", "answers-twice", "was answered twice", [after(Puppet, "shutdown", lambda p, id: p.result(id, {}))]),
    Fault(
        "RPC-03",
        "error-without-message",
        "a string `message`",
        [takes(Puppet, "write", lambda line: line.replace(b', "message": "refused"', b""))],
    ),
    Fault(
        "RPC-03",
        "result-and-error",
        "exactly one of `result` and `error`",
        [takes(Puppet, "send", lambda m: m | {"error": None} if "result" in m else m)],
    ),
    Fault(
        "RPC-03", "drops-work", "`tts.synthesize` was not answered", [skips(Puppet, "in_background")], SHORT_PATIENCE
    ),
    Fault(
        "RPC-04",
        "answers-cancel",
        "A response without an id followed the notification",
        [after(Puppet, "cancel", lambda p, id: p.result(None, {}))],
    ),
    Fault(
        "RPC-05",
        "no-sdk-version",
        "`sdk.version` is missing",
        [returns(Puppet, "registration", lambda result: result | {"sdk": {"name": "puppet"}})],
    ),
    Fault(
        "RPC-06",
        "repeats",
        "it repeats voice_backend",
        [returns(Puppet, "registration", lambda r: r | {"contributions": r["contributions"] * 2})],
    ),
    Fault(
        "RPC-06",
        "omits",
        "it lacks voice_backend",
        [returns(Puppet, "registration", lambda result: result | {"contributions": []})],
    ),
    Fault(
        "RPC-07", "never-ready", "did not send `ready`", [skips(Puppet, "ready")], ("--amadeus-runner-time-scale=0.03",)
    ),
    Fault("RPC-07", "ready-first", "`ready` came before", [before(Puppet, "load", lambda p: p.ready())]),
    Fault("RPC-08", "no-health", "Expected a health report", [skips(Puppet, "health")], SHORT_PATIENCE),
    Fault(
        "RPC-09",
        "unknown-health",
        "`health` should be",
        [takes(Puppet, "health", lambda report: report | {"health": "ok"})],
    ),
    Fault(
        "RPC-09",
        "long-detail",
        "`detail` should have at most 240",
        [takes(Puppet, "health", lambda report: report | {"detail": "d" * 241})],
    ),
    Fault(
        "RPC-09",
        "stranger",
        "which is not registered",
        [after(Puppet, "ready", lambda p: p.health({"kind": "observer", "id": "x", "health": "ready"}))],
    ),
    Fault(
        "RPC-10",
        "pong",
        "Expected `{}` as the result",
        [instead(Puppet, "ping", lambda p, id: p.result(id, {"pong": True}))],
    ),
    Fault("RPC-10", "late", "`$/ping` was not answered within", [delayed("ping", 3)], HURRY),
    Fault(
        "RPC-11",
        "one-thread",
        "During tts.synthesize, `$/ping` was not answered",
        [instead(Puppet, "in_background", lambda p, job: p.perform(job)), SLOW],
        HURRY,
    ),
    Fault("RPC-12", "wrong-code", "but got error -32603", [swaps_code(-32601, -32603)]),
    Fault(
        "RPC-13",
        "dies",
        "carry on after an unknown notification",
        [dies_on("notified", lambda method, params: "unknown" in method)],
    ),
    Fault("RPC-14", "wrong-code", "but got error -32603", [swaps_code(-32003, -32603), SLOW]),
    Fault(
        "RPC-14",
        "success-cut-short",
        "Cut short, it needs -32003",
        [Patch(Puppet, "pieces", truncating), before(Puppet, "pause", lambda p, job: time.sleep(0.015))],
    ),
    Fault("RPC-15", "cancels-any", "ended a running request", [instead(Puppet, "cancel", cancels_everything), SLOW]),
    Fault(
        "RPC-15",
        "answers-again",
        "Expected no response to a cancel",
        [before(Puppet, "cancel", lambda p, id: id in p.jobs or p.error(id, -32003))],
    ),
    Fault(
        "RPC-16",
        "late-chunk",
        "came after its response",
        [Patch(Puppet, "chunk", lambda send, p, c: threading.Timer(0.1 * c["seq"], send, [p, c]).start())],
    ),
    FaultInPackage(
        "RPC-17",
        "one-id",
        "used the id 1 for two",
        [Patch(Puppet, "ask", lambda original, p, id, *rest: original(p, 1, *rest))],
        kinds="work",
    ),
    Fault(
        "RPC-18",
        "null-result",
        "Expected `{}` as the result",
        [instead(Puppet, "shutdown", lambda p, id: p.result(id, None))],
    ),
    Fault(
        "RPC-18",
        "works-on",
        "served tts.synthesize after",
        [instead(Puppet, "shutdown", lambda p, id: p.result(id, {}))],
    ),
    Fault(
        "RPC-19",
        "lingers",
        "its stdin closed following `shutdown`.",
        [before(Puppet, "leave", lambda p: p.stopping and hang())],
        HURRY,
    ),
    Fault(
        "RPC-19",
        "lingers-with-work",
        "with tts.synthesize in flight",
        [before(Puppet, "leave", lambda p: p.jobs and hang()), SLOW],
        HURRY,
    ),
    Fault(
        "RPC-20",
        "lingers",
        "its stdin closed without `shutdown`",
        [before(Puppet, "leave", lambda p: p.stopping or hang())],
        HURRY,
    ),
    Fault(
        "RPC-21",
        "in-data",
        "An error holds the value of the secret",
        [errors(lambda p, code, data: (code, {"sent": p.secrets}))],
    ),
    Fault(
        "RPC-22",
        "in-health",
        "A health report holds the value",
        [Patch(Puppet, "health", lambda send, p, report: send(p, report | {"detail": f"Using {secret(p)}"}))],
    ),
    Fault("RPC-22", "in-package", "`trace` in the package's folder holds the value", [writes_to_package(secret)]),
    Fault(
        "RPC-23",
        "logs-new-key",
        "stderr holds the value of the secret",
        [after(Puppet, "configure", lambda p, _: print("key:", secret(p), file=sys.stderr, flush=True))],
    ),
    Fault("RPC-24", "dies", "the Runner exited with status 3", [instead(Puppet, "unparsable", die)]),
    Fault("RPC-24", "with-an-id", "Expected a null id", [instead(Puppet, "unparsable", lambda p: p.error(0, -32700))]),
    Fault("RPC-25", "wrong-code", "but got error -32601", [swaps_code(-32600, -32601)]),
    Fault(
        "RPC-26",
        "dies",
        "array as its params, but the Runner exited",
        [dies_on("requested", lambda id, method, params: params == [])],
    ),
    Fault("RPC-27", "wrong-code", "but got error -32603", [swaps_code(-32002, -32603)]),
    Fault(
        "RPC-28",
        "twice",
        "a second `initialize`",
        [before(Puppet, "initialize", lambda p, *_: setattr(p, "initialized", False))],
    ),
    Fault(
        "RPC-28",
        "any-protocol",
        "an unknown `protocol`",
        [takes(Puppet, "initialize", lambda params: params | {"protocol": "amadeus.extension-rpc/v0"})],
    ),
    Fault("RPC-29", "dies", "the Runner exited with status 3", [instead(Puppet, "configure", die)]),
    Fault(
        "RPC-29", "drops-work", "running during the changes", [before(Puppet, "configure", cancels_everything), SLOW]
    ),
    Fault("RPC-30", "ignores", "still uses the old `pitch`", [skips(Puppet, "configure")]),
    Fault(
        "RPC-30",
        "mid-request",
        "a request that was already running",
        [before(Puppet, "pause", lambda p, job: setattr(job, "config", p.config)), SLOW],
    ),
    Fault("RPC-31", "no-data", "`retryable` is missing", [errors(lambda p, code, data: (code, None))], REVOKED),
    FaultInPackage(
        "RPC-32",
        "needs-grants",
        "On starting with no grant",
        [before(Puppet, "load", lambda p: require(p.grants, -32001))],
        kinds="work",
    ),
    Fault(
        "RPC-33",
        "other-method",
        '"host.files.read"',
        [after(Puppet, "ready", lambda p: p.ask("mine", "host.files.read", {}))],
    ),
    FaultInPackage(
        "RPC-33",
        "long-fact",
        "`fact` should have at most 500",
        [takes(Puppet, "ask", lambda params: params | {"fact": "f" * 501})],
        kinds="work",
    ),
    Fault(
        "RPC-34",
        "answers",
        "Expected no response to a stray response",
        [instead(Puppet, "answered", lambda p, message: p.error(message["id"], -32601))],
    ),
    Fault("RPC-35", "writes", "`trace` in the package's folder was written", [writes_to_package(lambda p: "state")]),
    Fault(
        "TTS-01",
        "refuses-a-deadline",
        "a generous `deadline_ms`",
        [refuses("synthesize", lambda params: "deadline_ms" in params)],
    ),
    Fault("TTS-01", "no-audio", "succeeded without any audio", [returns(Puppet, "pieces", lambda pieces: [])]),
    Fault(
        "TTS-01",
        "second-language",
        "a request in `ja`",
        [refuses_speech(lambda params: params.get("language") == "ja")],
    ),
    Fault("TTS-02", "from-one", "`seq` 0, but got 1", [chunks(lambda chunk: {"seq": chunk["seq"] + 1})]),
    Fault(
        "TTS-02", "id-as-text", 'names it as "1001"', [chunks(lambda chunk: {"request_id": str(chunk["request_id"])})]
    ),
    Fault("TTS-03", "too-high", "less than or equal to 48000", [chunks(lambda chunk: {"sample_rate": 96000})]),
    Fault(
        "TTS-03",
        "changes-late",
        "went from 8000 to 16000",
        [chunks(lambda chunk: {"sample_rate": 16000} if chunk["seq"] > 50 else {})],
    ),
    Fault("TTS-04", "odd", "whole 16-bit samples", [audio(lambda pcm: pcm + b"\0")]),
    Fault("TTS-04", "over-a-mebibyte", "at most 1,048,576 bytes", [audio(lambda pcm: bytes(2**20 + 2))]),
    Fault("TTS-04", "unpadded", "padded Base64", [chunks(lambda chunk: {"pcm_s16le": chunk["pcm_s16le"].rstrip("=")})]),
    Fault("TTS-05", "empty-last", "A chunk holds no audio", [returns(Puppet, "pieces", lambda pieces: [*pieces, b""])]),
    Fault(
        "TTS-06",
        "off-by-one",
        "counts 1 chunks, but 2 came",
        [returns(Puppet, "synthesize", lambda result: result | {"chunks": result["chunks"] - 1})],
    ),
    Fault(
        "TTS-07",
        "two-percent",
        "`duration_ms` is 204.0",
        [returns(Puppet, "synthesize", lambda r: r | {"duration_ms": r["duration_ms"] * 1.02})],
    ),
    Fault(
        "TTS-08",
        "hangs-on-long-text",
        "`tts.synthesize` was not answered",
        [before(Puppet, "synthesize", lambda p, job: len(job.params["text"]) > 1000 and hang())],
        SHORT_PATIENCE,
    ),
    Fault(
        "TTS-08",
        "counts-bytes",
        "some of them outside ASCII",
        [refuses_speech(lambda params: len(str(params.get("text")).encode()) > 2000)],
    ),
    Fault("TTS-08", "open-range", "for speed 2", [refuses_speech(lambda params: params.get("speed") == 2)]),
    Fault("TTS-09", "insists", "names no backend", [refuses_speech(lambda params: "contribution_id" not in params)]),
    FaultInPackage(
        "TTS-09",
        "ignores",
        "gives the same audio",
        [before(Puppet, "begin", lambda p, job: job.params.pop("contribution_id", 0))],
        kinds="tts second",
    ),
    Fault(
        "TTS-10",
        "exact-case",
        "`EN`, since `en` is declared",
        [refuses_speech(lambda params: params["language"] == "EN")],
    ),
    Fault(
        "TTS-11",
        "one-at-a-time",
        "at once to be served, but got error -32005",
        [before(Puppet, "admit", lambda p, job: require(not p.jobs, -32005)), SLOW],
    ),
    Fault("TTS-11", "shared-buffer", "other audio beside a second one", [Patch(Puppet, "pieces", shared_buffer)]),
    Fault("TTS-12", "plays-on", "after the Runner had read the cancel", [instead(Puppet, "pause", deaf_to_cancel)]),
    Fault(
        "TTS-12",
        "answers-and-plays-on",
        "after the Runner had read the cancel",
        [after(Puppet, "perform", keeps_streaming), SLOW],
    ),
    Fault(
        "TTS-13",
        "slow",
        "the limit is 1 s",
        [before(Puppet, "release", lambda p, job: job.cancelled.is_set() and time.sleep(1.2)), SLOW],
        ("--amadeus-runner-time-scale=0.1",),
    ),
    Fault(
        "TTS-14",
        "cancels-both",
        "not cancelled to be served, but got error -32003",
        [instead(Puppet, "cancel", cancels_everything), SLOW],
    ),
    Fault("TTS-15", "slow-cleanup", "but got error -32005", [Patch(Puppet, "release", frees_slot_late), SLOW]),
    Fault(
        "TTS-16",
        "clamps-speed",
        "for speed 0.25",
        [takes(Puppet, "check_speech", lambda params: params | {"speed": 1})],
    ),
    Fault(
        "TTS-17",
        "wrong-code",
        "after the deadline, but got error -32603",
        [refuses("synthesize", lambda params: "deadline_ms" in params, -32603)],
    ),
    Fault("TTS-18", "buffers", "chunks at once", [Patch(Puppet, "pieces", buffering)]),
    Fault("TTS-18", "one-chunk", "came in one chunk", [returns(Puppet, "pieces", lambda pieces: [b"".join(pieces)])]),
    Fault(
        "TTS-19",
        "waits-for-ever",
        "was still waiting",
        [instead(Puppet, "await_service", lambda p, service: service.recv(1))],
        ("--amadeus-runner-endpoint=endpoint", "--amadeus-runner-timeout=0.3"),
    ),
    Fault(
        "TTS-20",
        "stays-ready",
        "Expected health `error`",
        [takes(Puppet, "health", lambda report: report | {"health": "ready"})],
        REVOKED + HURRY,
    ),
    Fault(
        "ASR-01",
        "no-text",
        "`text` is missing",
        [returns(Puppet, "transcribe", lambda result: {"transcript": result["text"]})],
    ),
    Fault(
        "ASR-02",
        "empty-text",
        "Expected null for silence",
        [returns(Puppet, "transcribe", lambda result: {"text": result["text"] or ""})],
    ),
    Fault("ASR-03", "null-on-failure", "but got null", [Patch(Puppet, "transcribe", null_on_failure)]),
    Fault(
        "ASR-04",
        "a-minute-at-most",
        "120 s of audio",
        [refuses("transcribe", lambda params: len(params["pcm_s16le"]) > 2_600_000)],
    ),
    Fault(
        "ASR-04",
        "needs-hotwords",
        "without `hotwords`",
        [refuses("transcribe", lambda params: "hotwords" not in params)],
    ),
    Fault(
        "ASR-05",
        "final-only",
        "a speculative request to be served",
        [refuses("transcribe", lambda params: params["mode"] != "final")],
    ),
    Fault(
        "ASR-06",
        "cancels-segment",
        "cancelled to be served, but got error -32003",
        [instead(Puppet, "cancel", cancels_segment), SLOW],
    ),
    Fault(
        "ASR-07",
        "any-rate",
        "a sample rate of 8000",
        [before(Puppet, "transcribe", lambda p, job: job.params.update(sample_rate=16000))],
    ),
    Fault(
        "CTX-01",
        "seventeen",
        "at most 16 items, not 17",
        [instead(Puppet, "trim", lambda p, items, budget: items[:17])],
    ),
    Fault("CTX-02", "long-ref", "ref` should have at most 200", [each_item("query", ref="r" * 201)]),
    Fault(
        "CTX-02",
        "long-turn-kept-whole",
        "text` should have at most 2000",
        [takes(Puppet, "remember", lambda length: None), takes(Puppet, "trim", lambda budget: 2000)],
    ),
    Fault(
        "CTX-03",
        "no-offset",
        "observed_at` should be an RFC 3339 time",
        [each_item("query", observed_at="2026-01-02T03:04:05")],
    ),
    Fault("CTX-03", "percent", "confidence` should be less than", [each_item("query", confidence=80)]),
    Fault(
        "CTX-04",
        "needs-text",
        "a query without `user_text`",
        [refuses("query", lambda params: "user_text" not in params)],
    ),
    Fault("CTX-05", "late", "missed the deadline", [before(Puppet, "query", lambda p, job: time.sleep(0.25))]),
    Fault(
        "CTX-06",
        "by-position",
        "came with the refs",
        [returns(Puppet, "recall", lambda items: [i | {"ref": str(n)} for n, i in enumerate(items)])],
    ),
    Fault("CTX-07", "ignores-budget", "With a budget of 20 tokens", [takes(Puppet, "trim", lambda budget: 10_000)]),
    Fault(
        "CTX-10",
        "one-at-a-time",
        "queries sent at once",
        [before(Puppet, "begin", lambda p, job: require(not p.jobs, -32005)), Patch(Puppet, "perform", late_query)],
    ),
    Fault("MEM-01", "no-export", "must implement memory.export", [refuses("export", lambda params: True, -32601)]),
    Fault("MEM-02", "no-time", "created_at` should be a valid string", [each_item("page", created_at=None)]),
    Fault(
        "MEM-02",
        "ignores-limit",
        "Asked for at most",
        [before(Puppet, "page", lambda p, job: job.params.update(limit=100))],
    ),
    Fault(
        "MEM-03",
        "endless",
        "`next_cursor` never ends",
        [returns(Puppet, "page", lambda page: {"next_cursor": "0"} | page)],
    ),
    Fault(
        "MEM-03",
        "skips",
        "is on no page",
        [
            returns(
                Puppet,
                "page",
                lambda r: r | ({"next_cursor": f"{int(r['next_cursor']) + 1}"} if "next_cursor" in r else {}),
            )
        ],
    ),
    Fault(
        "MEM-04",
        "all-forgotten",
        "Expected `forgotten` to hold exactly",
        [returns(Puppet, "forget", lambda r: {"forgotten": r["forgotten"] + r["missing"], "missing": []})],
    ),
    Fault(
        "MEM-04",
        "fifty-at-most",
        "Expected memory.forget to be served",
        [refuses("forget", lambda params: len(params["refs"]) > 50)],
    ),
    Fault(
        "MEM-05",
        "stale-index",
        "context.query still gives",
        [
            after(Puppet, "observe", remembers_too),
            instead(
                Puppet, "recall", lambda p, _: [{"ref": ref, "text": t} for ref, t in getattr(p, "shadow", {}).items()]
            ),
        ],
    ),
    Fault(
        "MEM-05",
        "stale-export",
        "memory.export still gives",
        [
            Patch(
                Puppet,
                "export",
                lambda f, p, job: {"path": "export.json"} if os.path.exists("export.json") else f(p, job),
            )
        ],
    ),
    Fault("MEM-05", "first-of-several", "memory.list still gives", [Patch(Puppet, "forget", forgets_only_the_first)]),
    Fault(
        "MEM-06",
        "not-saved",
        "After a shutdown and a restart",
        [before(Puppet, "forget", lambda p, job: setattr(p, "save", nothing))],
    ),
    Fault(
        "MEM-06",
        "saved-at-exit",
        "After a crash and a restart",
        [
            before(Puppet, "forget", lambda p, job: setattr(p, "save", nothing)),
            before(Puppet, "leave", lambda p: type(p).save(p)),
        ],
    ),
    Fault("MEM-07", "stale-answer", "after memory.forget had answered", [Patch(Puppet, "perform", stale_query)]),
    Fault("MEM-08", "outside", "is outside the data folder", [instead(Puppet, "export", export_elsewhere)]),
    Fault("MEM-08", "through-a-link", "goes through a link", [returns(Puppet, "export", export_by_link)]),
    Fault(
        "MEM-08",
        "not-json",
        "does not hold JSON",
        [after(Puppet, "export", lambda p, job: Path("export.json").write_text("ref,text"))],
    ),
    Fault(
        "EVT-01",
        "acknowledges",
        "Expected no response to an event",
        [after(Puppet, "observe", lambda p, params: p.result(None, {}))],
    ),
    Fault(
        "EVT-02",
        "needs-project",
        "carry on after events of every valid kind",
        [dies_on("observe", lambda params: "project_title" not in params["event"])],
    ),
    FaultInPackage(
        "EVT-02",
        "long-turn",
        "carry on after events of every valid kind",
        [dies_on("observe", lambda params: len(str(params)) > 2000)],
        kinds="memory",
    ),
    Fault(
        "EVT-03",
        "dropped",
        "carry on after events that begin at `seq` 0",
        [dies_on("observe", lambda params: "dropped" in params)],
    ),
    Fault(
        "EVT-04",
        "slow",
        "carry on after 256 events",
        [before(Puppet, "observe", lambda p, params: time.sleep(0.02))],
        HURRY,
    ),
    Fault("EVT-05", "no-grant", "did not hold presentation:notify", [instead(Puppet, "may_notify", lambda p: True)]),
    Fault(
        "EVT-05",
        "after-revocation",
        "did not hold presentation:notify",
        [Patch(Puppet, "notified", lambda f, p, name, params: name == "grants.changed" or f(p, name, params))],
    ),
    Fault(
        "EVT-06",
        "dies-when-denied",
        "carry on after error -32001",
        [dies_on("answered", lambda message: message.get("error", {}).get("code") == -32001)],
    ),
    Fault("EVT-07", "blocks", "the Host has yet to answer", [after(Puppet, "ask", awaits_the_answer)], HURRY),
    Fault(
        "EVT-07", "drops-requests", "the Host has yet to answer", [instead(Puppet, "observe", asks_and_discards)], HURRY
    ),
    Fault(
        "EVT-07",
        "one-id-space",
        "A ping with the same id",
        [Patch(Puppet, "requested", mistakes_request_for_answer)],
        HURRY,
    ),
]
FAULTS = by_id(_FAULTS)
