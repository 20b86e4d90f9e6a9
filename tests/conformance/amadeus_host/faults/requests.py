"""Hosts that break the rules of JSON-RPC, of cancelling, or of grants."""

from dataclasses import replace

from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.host import Host
from seraph_conformance.amadeus_host.reference.request import RunnerRequest
from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.wire import Response
from tests.conformance.amadeus_host.faults.common import (
    GRANTS_EVERY_REQUEST,
    LONG,
    NO_LIMIT_IN_FLIGHT,
    fault,
    with_limits,
)
from tests.conformance.faults import Patch, before, returns, skips, takes


def answering(change):
    return returns(Activation, "_answer", change)


def write_a_banner(self):
    self.connection.send_raw(b"Welcome")


def repeats_ids(original, *arguments):
    return original(*arguments, id=7)


def play_any_chunk(self, entry):
    message = entry.line.message
    if getattr(message, "method", None) == "tts.chunk":
        with self._admission:  # A chunk can come before `begin` has listed its request.
            latest = self._requests[-1]._call
        if message.params["request_id"] != latest.id:
            latest.progress.append(entry)


def cancels_but_listens_on(when):
    def cancel(original, self, reason):
        if when not in reason:
            return original(self, reason)
        return self._connection.notify("$/cancel", {"id": self._call.id})

    return Patch(RunnerRequest, "cancel", cancel)


def without_error_data(response):
    return replace(response, error={**response.error, "data": {}})


def with_unknown_disposition(response):
    return replace(response, result={"disposition": "shown"})


def deciding_on_update(decisions):
    def change(original, self, package_id, **changes):
        if "install" in changes:
            changes["decisions"] = decisions(changes["install"], self._entry(package_id).decisions)
        return original(self, package_id, **changes)

    return Patch(Host, "_change", change)


def granting_what_is_new(install, decisions):
    return dict.fromkeys(install.requested, True) | decisions


FAULTS = [
    fault(16, "repeats-ids", "more than once", Patch(Connection, "request", repeats_ids)),
    fault(16, "writes-a-banner", "not a JSON object", before(Activation, "handshake", write_a_banner)),
    fault(28, "answers-anything", "Expected error -32601", answering(lambda response: Response(response.id, {}))),
    fault(29, "never-cancels", "to send $/cancel", skips(RunnerRequest, "cancel")),
    fault(
        29,
        "cancels-early",
        "was cancelled after",
        takes(Activation, "begin", lambda seconds: 0.01),
        with_limits(tts_deadline=LONG),
    ),
    fault(30, "plays-any-chunk", "played in the next utterance", before(Activation, "_on_line", play_any_chunk)),
    fault(30, "plays-after-a-cancel", "after the cancel", cancels_but_listens_on("interrupted"), test="after_a_cancel"),
    fault(
        30,
        "plays-an-old-activation",
        "played after its drain",
        cancels_but_listens_on("stopped"),
        with_limits(exit_grace=LONG),
        test="old_activation",
    ),
    fault(31, "no-limit-in-flight", "More than 16", NO_LIMIT_IN_FLIGHT),
    fault(38, "denies-without-naming-the-capability", "data.capability", answering(without_error_data)),
    fault(38, "ignores-a-refusal", "capability was refused", GRANTS_EVERY_REQUEST, test="refusal"),
    fault(39, "invents-a-disposition", "Expected a disposition", answering(with_unknown_disposition)),
    fault(40, "revokes-only-on-paper", "once the grant was revoked", skips(Activation, "apply_plan")),
    fault(41, "forgets-decisions", "Runner of seraph-kit.probe-a 2.0.0", deciding_on_update(lambda install, old: {})),
    fault(41, "grants-new-requests", "was decided", deciding_on_update(granting_what_is_new), test="asking_for_more"),
]
