"""Runners whose context source, memory or observer is faulty."""

import json
import os
import sys
import threading
import time
from pathlib import Path

from tests.conformance.amadeus_runner.faults.common import HURRY, FaultInPackage, dies_on, each_item, refuses
from tests.conformance.amadeus_runner.puppet import Puppet, require
from tests.conformance.faults import Fault, Patch, after, before, instead, returns, takes


def nothing(*arguments):
    pass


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


def awaits_the_answer(puppet, id, *arguments):
    while "method" in json.loads(sys.stdin.buffer.readline() or "{}"):
        pass


def mistakes_request_for_answer(original, puppet, id, *arguments):
    return None if id in range(1, puppet.asked + 1) else original(puppet, id, *arguments)


FAULTS = [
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
