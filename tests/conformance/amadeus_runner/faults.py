"""Faulty Runners: for each requirement, one or more ways to break it."""

import base64
import json
import os
import sys
import threading
import time
from pathlib import Path

from tests.conformance.amadeus_runner.bends import Bend, after, before, delayed, each_item, instead, returns, takes
from tests.conformance.amadeus_runner.puppet import REVOKED_KEY, Refused, require

FAULTS = {}
HURRY = ("--amadeus-runner-time-scale=0.2",)
SHORT_PATIENCE = ("--amadeus-runner-timeout=1",)
REVOKED = (f"--amadeus-runner-failing=api_key={REVOKED_KEY}",)


class Fault:
    def __init__(self, requirement, name, *bends, kinds=None, options=()):
        self.requirement, self.bends, self.options = requirement, bends, options
        self.kinds = kinds or {"ASR": "asr", "CTX": "memory", "MEM": "memory", "EVT": "work"}.get(
            requirement[:3], "tts"
        )
        FAULTS[f"{requirement}-{name}"] = self


def die(*arguments):
    os._exit(3)


def hang(*arguments):
    threading.Event().wait()


def nothing(*arguments):
    pass


def secret(puppet):
    return puppet.secrets.get("api_key", "")


def chunks(change):
    return takes("chunk", lambda chunk: chunk | change(chunk))


def audio(change):
    return chunks(lambda chunk: {"pcm_s16le": base64.b64encode(change(base64.b64decode(chunk["pcm_s16le"]))).decode()})


def refuses_speech(condition):
    return before("check_speech", lambda puppet, params: require(not condition(params)))


def refuses(method, condition, code=-32602):
    return before(method, lambda puppet, job: require(not condition(job.params), code))


def dies_on(method, condition):
    return before(method, lambda puppet, *arguments: condition(*arguments) and die())


def errors(change):
    return Bend("error", lambda puppet, original, id, code, data=None: original(id, *change(puppet, code, data)))


def swaps_code(old, new):
    return errors(lambda puppet, code, data: (new if code == old else code, data))


def leaves_trace(make):
    return after("initialize", lambda puppet, *_: Path(puppet.paths["package"], "trace").write_text(make(puppet)))


def deaf_to_cancel(puppet, job):
    time.sleep(0.02)


def truncating(puppet, original, job):
    try:
        yield from original(job)
    except Refused:
        return


def buffering(puppet, original, job):
    pieces = list(original(job))
    time.sleep(0.4)
    return pieces


def shared_buffer(puppet, original, job):
    for piece in original(job):
        puppet.piece = piece
        time.sleep(0.02)
        yield puppet.piece


def keeps_streaming(puppet, job):
    for seq in range(1000, 1020 if job.cancelled.is_set() else 0):
        puppet.chunk({"request_id": job.id, "seq": seq, "sample_rate": 8000, "pcm_s16le": "AAAA" * 2})
        time.sleep(0.02)


def stale_query(puppet, original, job):
    if job.method != "context.query":
        return original(job)
    return threading.Timer(0.06, puppet.result, (job.id, puppet.query(job))).start()


def forgets_only_the_first(puppet, forget, job):
    before = dict(puppet.memories)
    result = forget(job)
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


def frees_slot_late(puppet, original, job):
    return threading.Timer(0.25, original, [job]).start() if job.cancelled.is_set() else original(job)


def null_on_failure(puppet, original, job):
    try:
        return original(job)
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


def mistakes_request_for_answer(puppet, original, id, *arguments):
    return None if id in range(1, puppet.asked + 1) else original(id, *arguments)


SLOW = before("pause", lambda puppet, job: job.cancelled.wait(0.03))

Fault("RPC-01", "banner", before("initialize", lambda p, *_: p.write(b"Loading the model...\n")))
Fault("RPC-01", "print-on-cancel", before("cancel", lambda p, id: p.write(b"cancelled\n")))
Fault("RPC-01", "no-version", takes("write", lambda line: line.replace(b'"jsonrpc": "2.0", "method"', b'"method"')))
Fault("RPC-01", "unfinished-last-line", before("leave", lambda p: p.write(b'{"jsonrpc": "2.0", "method": "bye"}')))
Fault("RPC-02", "huge-line", after("ready", lambda p: p.send({"method": "log", "params": {"text": "x" * 2**23}})))
Fault("RPC-03", "id-as-text", takes("ping", str))
Fault("RPC-03", "id-zero-is-false", Bend("ping", lambda p, original, id: id and original(id)), options=HURRY)
Fault("RPC-03", "answers-twice", after("shutdown", lambda p, id: p.result(id, {})))
Fault("RPC-03", "error-without-message", takes("write", lambda line: line.replace(b', "message": "refused"', b"")))
Fault("RPC-03", "result-and-error", takes("send", lambda m: m | {"error": None} if "result" in m else m))
Fault("RPC-03", "drops-work", instead("in_background", nothing), options=SHORT_PATIENCE)
Fault("RPC-04", "answers-cancel", after("cancel", lambda p, id: p.result(None, {})))
Fault("RPC-05", "no-sdk-version", returns("registration", lambda result: result | {"sdk": {"name": "puppet"}}))
Fault("RPC-06", "repeats", returns("registration", lambda r: r | {"contributions": r["contributions"] * 2}))
Fault("RPC-06", "omits", returns("registration", lambda result: result | {"contributions": []}))
Fault("RPC-07", "never-ready", instead("ready", nothing), options=("--amadeus-runner-time-scale=0.03",))
Fault("RPC-07", "ready-first", before("load", lambda p: p.ready()))
Fault("RPC-08", "no-health", instead("health", nothing), options=SHORT_PATIENCE)
Fault("RPC-09", "unknown-health", takes("health", lambda report: report | {"health": "ok"}))
Fault("RPC-09", "long-detail", takes("health", lambda report: report | {"detail": "d" * 241}))
Fault("RPC-09", "stranger", after("ready", lambda p: p.health({"kind": "observer", "id": "x", "health": "ready"})))
Fault("RPC-10", "pong", instead("ping", lambda p, id: p.result(id, {"pong": True})))
Fault("RPC-10", "late", delayed("ping", 3), options=HURRY)
Fault("RPC-11", "one-thread", instead("in_background", lambda p, job: p.perform(job)), SLOW, options=HURRY)
Fault("RPC-12", "wrong-code", swaps_code(-32601, -32603))
Fault("RPC-13", "dies", dies_on("notified", lambda method, params: "unknown" in method))
Fault("RPC-14", "wrong-code", swaps_code(-32003, -32603), SLOW)
Fault("RPC-14", "success-cut-short", Bend("pieces", truncating), before("pause", lambda p, job: time.sleep(0.015)))
Fault("RPC-15", "cancels-any", instead("cancel", cancels_everything), SLOW)
Fault("RPC-15", "answers-again", before("cancel", lambda p, id: id in p.jobs or p.error(id, -32003)))
Fault("RPC-16", "late-chunk", Bend("chunk", lambda p, send, c: threading.Timer(0.1 * c["seq"], send, [c]).start()))
Fault("RPC-17", "one-id", Bend("ask", lambda p, original, id, *rest: original(1, *rest)), kinds="work")
Fault("RPC-18", "null-result", instead("shutdown", lambda p, id: p.result(id, None)))
Fault("RPC-18", "works-on", instead("shutdown", lambda p, id: p.result(id, {})))
Fault("RPC-19", "lingers", before("leave", lambda p: p.stopping and hang()), options=HURRY)
Fault("RPC-19", "lingers-with-work", before("leave", lambda p: p.jobs and hang()), SLOW, options=HURRY)
Fault("RPC-20", "lingers", before("leave", lambda p: p.stopping or hang()), options=HURRY)
Fault("RPC-21", "in-data", errors(lambda p, code, data: (code, {"sent": p.secrets})))
Fault("RPC-22", "in-health", Bend("health", lambda p, send, report: send(report | {"detail": f"Using {secret(p)}"})))
Fault("RPC-22", "in-package", leaves_trace(secret))
Fault("RPC-23", "logs-new-key", after("configure", lambda p, _: print("key:", secret(p), file=sys.stderr, flush=True)))
Fault("RPC-24", "dies", instead("unparsable", die))
Fault("RPC-24", "with-an-id", instead("unparsable", lambda p: p.error(0, -32700)))
Fault("RPC-25", "wrong-code", swaps_code(-32600, -32601))
Fault("RPC-26", "dies", dies_on("requested", lambda id, method, params: params == []))
Fault("RPC-27", "wrong-code", swaps_code(-32002, -32603))
Fault("RPC-28", "twice", before("initialize", lambda p, *_: setattr(p, "initialized", False)))
Fault("RPC-28", "any-protocol", takes("initialize", lambda params: params | {"protocol": "amadeus.extension-rpc/v0"}))
Fault("RPC-29", "dies", instead("configure", die))
Fault("RPC-29", "drops-work", before("configure", cancels_everything), SLOW)
Fault("RPC-30", "ignores", instead("configure", nothing))
Fault("RPC-30", "mid-request", before("pause", lambda p, job: setattr(job, "config", p.config)), SLOW)
Fault("RPC-31", "no-data", errors(lambda p, code, data: (code, None)), options=REVOKED)
Fault("RPC-32", "needs-grants", before("load", lambda p: require(p.grants, -32001)), kinds="work")
Fault("RPC-33", "other-method", after("ready", lambda p: p.ask("mine", "host.files.read", {})))
Fault("RPC-33", "long-fact", takes("ask", lambda params: params | {"fact": "f" * 501}), kinds="work")
Fault("RPC-34", "answers", instead("answered", lambda p, message: p.error(message["id"], -32601)))
Fault("RPC-35", "writes", leaves_trace(lambda p: "state"))

Fault("TTS-01", "refuses-a-deadline", refuses("synthesize", lambda params: "deadline_ms" in params))
Fault("TTS-01", "no-audio", returns("pieces", lambda pieces: []))
Fault("TTS-01", "second-language", refuses_speech(lambda params: params.get("language") == "ja"))
Fault("TTS-02", "from-one", chunks(lambda chunk: {"seq": chunk["seq"] + 1}))
Fault("TTS-02", "id-as-text", chunks(lambda chunk: {"request_id": str(chunk["request_id"])}))
Fault("TTS-03", "too-high", chunks(lambda chunk: {"sample_rate": 96000}))
Fault("TTS-03", "changes-late", chunks(lambda chunk: {"sample_rate": 16000} if chunk["seq"] > 50 else {}))
Fault("TTS-04", "odd", audio(lambda pcm: pcm + b"\0"))
Fault("TTS-04", "over-a-mebibyte", audio(lambda pcm: bytes(2**20 + 2)))
Fault("TTS-04", "unpadded", chunks(lambda chunk: {"pcm_s16le": chunk["pcm_s16le"].rstrip("=")}))
Fault("TTS-05", "empty-last", returns("pieces", lambda pieces: [*pieces, b""]))
Fault("TTS-06", "off-by-one", returns("synthesize", lambda result: result | {"chunks": result["chunks"] - 1}))
Fault("TTS-07", "two-percent", returns("synthesize", lambda r: r | {"duration_ms": r["duration_ms"] * 1.02}))
Fault(
    "TTS-08",
    "hangs-on-long-text",
    before("synthesize", lambda p, job: len(job.params["text"]) > 1000 and hang()),
    options=SHORT_PATIENCE,
)
Fault("TTS-08", "counts-bytes", refuses_speech(lambda params: len(str(params.get("text")).encode()) > 2000))
Fault("TTS-08", "open-range", refuses_speech(lambda params: params.get("speed") == 2))
Fault("TTS-09", "insists", refuses_speech(lambda params: "contribution_id" not in params))
Fault("TTS-09", "ignores", before("begin", lambda p, job: job.params.pop("contribution_id", 0)), kinds="tts second")
Fault("TTS-10", "exact-case", refuses_speech(lambda params: params["language"] == "EN"))
Fault("TTS-11", "one-at-a-time", before("admit", lambda p, job: require(not p.jobs, -32005)), SLOW)
Fault("TTS-11", "shared-buffer", Bend("pieces", shared_buffer))
Fault("TTS-12", "plays-on", instead("pause", deaf_to_cancel))
Fault("TTS-12", "answers-and-plays-on", after("perform", keeps_streaming), SLOW)
Fault(
    "TTS-13",
    "slow",
    before("release", lambda p, job: job.cancelled.is_set() and time.sleep(1.2)),
    SLOW,
    options=("--amadeus-runner-time-scale=0.1",),
)
Fault("TTS-14", "cancels-both", instead("cancel", cancels_everything), SLOW)
Fault("TTS-15", "slow-cleanup", Bend("release", frees_slot_late), SLOW)
Fault("TTS-16", "clamps-speed", takes("check_speech", lambda params: params | {"speed": 1}))
Fault("TTS-17", "wrong-code", refuses("synthesize", lambda params: "deadline_ms" in params, -32603))
Fault("TTS-18", "buffers", Bend("pieces", buffering))
Fault("TTS-18", "one-chunk", returns("pieces", lambda pieces: [b"".join(pieces)]))
Fault(
    "TTS-19",
    "waits-for-ever",
    instead("await_service", lambda p, service: service.recv(1)),
    options=("--amadeus-runner-endpoint=endpoint", "--amadeus-runner-timeout=0.3"),
)
Fault("TTS-20", "stays-ready", takes("health", lambda report: report | {"health": "ready"}), options=REVOKED + HURRY)

Fault("ASR-01", "no-text", returns("transcribe", lambda result: {"transcript": result["text"]}))
Fault("ASR-02", "empty-text", returns("transcribe", lambda result: {"text": result["text"] or ""}))
Fault("ASR-03", "null-on-failure", Bend("transcribe", null_on_failure))
Fault("ASR-04", "a-minute-at-most", refuses("transcribe", lambda params: len(params["pcm_s16le"]) > 2_600_000))
Fault("ASR-04", "needs-hotwords", refuses("transcribe", lambda params: "hotwords" not in params))
Fault("ASR-05", "final-only", refuses("transcribe", lambda params: params["mode"] != "final"))
Fault("ASR-06", "cancels-segment", instead("cancel", cancels_segment), SLOW)
Fault("ASR-07", "any-rate", before("transcribe", lambda p, job: job.params.update(sample_rate=16000)))

Fault("CTX-01", "seventeen", instead("trim", lambda p, items, budget: items[:17]))
Fault("CTX-02", "long-ref", each_item("query", ref="r" * 201))
Fault("CTX-02", "long-turn-kept-whole", takes("remember", lambda length: None), takes("trim", lambda budget: 2000))
Fault("CTX-03", "no-offset", each_item("query", observed_at="2026-01-02T03:04:05"))
Fault("CTX-03", "percent", each_item("query", confidence=80))
Fault("CTX-04", "needs-text", refuses("query", lambda params: "user_text" not in params))
Fault("CTX-05", "late", before("query", lambda p, job: time.sleep(0.25)))
Fault("CTX-06", "by-position", returns("recall", lambda items: [i | {"ref": str(n)} for n, i in enumerate(items)]))
Fault("CTX-07", "ignores-budget", takes("trim", lambda budget: 10_000))

Fault("MEM-01", "no-export", refuses("export", lambda params: True, -32601))
Fault("MEM-02", "no-time", each_item("page", created_at=None))
Fault("MEM-02", "ignores-limit", before("page", lambda p, job: job.params.update(limit=100)))
Fault("MEM-03", "endless", returns("page", lambda page: {"next_cursor": "0"} | page))
Fault(
    "MEM-03",
    "skips",
    returns("page", lambda r: r | ({"next_cursor": f"{int(r['next_cursor']) + 1}"} if "next_cursor" in r else {})),
)
Fault(
    "MEM-04", "all-forgotten", returns("forget", lambda r: {"forgotten": r["forgotten"] + r["missing"], "missing": []})
)
Fault("MEM-04", "fifty-at-most", refuses("forget", lambda params: len(params["refs"]) > 50))
Fault(
    "MEM-05",
    "stale-index",
    after("observe", remembers_too),
    instead("recall", lambda p, _: [{"ref": ref, "text": t} for ref, t in getattr(p, "shadow", {}).items()]),
)
Fault(
    "MEM-05",
    "stale-export",
    Bend("export", lambda p, f, job: {"path": "export.json"} if os.path.exists("export.json") else f(job)),
)
Fault("MEM-05", "first-of-several", Bend("forget", forgets_only_the_first))
Fault("MEM-06", "not-saved", before("forget", lambda p, job: setattr(p, "save", nothing)))
Fault(
    "MEM-06",
    "saved-at-exit",
    before("forget", lambda p, job: setattr(p, "save", nothing)),
    before("leave", lambda p: type(p).save(p)),
)
Fault("MEM-07", "stale-answer", Bend("perform", stale_query))
Fault("MEM-08", "outside", instead("export", export_elsewhere))
Fault("MEM-08", "through-a-link", returns("export", export_by_link))
Fault("MEM-08", "not-json", after("export", lambda p, job: Path("export.json").write_text("ref,text")))

Fault("EVT-01", "acknowledges", after("observe", lambda p, params: p.result(None, {})))
Fault("EVT-02", "needs-project", dies_on("observe", lambda params: "project_title" not in params["event"]))
Fault("EVT-02", "long-turn", dies_on("observe", lambda params: len(str(params)) > 2000), kinds="memory")
Fault("EVT-03", "dropped", dies_on("observe", lambda params: "dropped" in params))
Fault("EVT-04", "slow", before("observe", lambda p, params: time.sleep(0.02)), options=HURRY)
Fault("EVT-05", "no-grant", instead("may_notify", lambda p: True))
Fault(
    "EVT-05",
    "after-revocation",
    Bend("notified", lambda p, f, name, params: name == "grants.changed" or f(name, params)),
)
Fault("EVT-06", "dies-when-denied", dies_on("answered", lambda message: message.get("error", {}).get("code") == -32001))
Fault("EVT-07", "blocks", after("ask", awaits_the_answer), options=HURRY)
Fault("EVT-07", "drops-requests", instead("observe", asks_and_discards), options=HURRY)
Fault("EVT-07", "one-id-space", Bend("requested", mistakes_request_for_answer), options=HURRY)
