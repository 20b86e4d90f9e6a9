"""Runners that break the wire or the lifecycle."""

import sys
import threading
import time
from pathlib import Path

from tests.conformance.amadeus_runner.faults.common import (
    HURRY,
    REVOKED,
    SHORT_PATIENCE,
    SLOW,
    FaultInPackage,
    cancels_everything,
    delayed,
    die,
    dies_on,
    hang,
)
from tests.conformance.amadeus_runner.puppet import Puppet, Refused, require
from tests.conformance.faults import Fault, Patch, after, before, instead, returns, skips, takes


def secret(puppet):
    return puppet.secrets.get("api_key", "")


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


def truncating(original, puppet, job):
    try:
        yield from original(puppet, job)
    except Refused:
        return


FAULTS = [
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
]
