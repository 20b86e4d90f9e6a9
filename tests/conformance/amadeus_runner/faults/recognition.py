"""Runners whose recogniser is faulty."""

from tests.conformance.amadeus_runner.faults.common import SLOW, refuses
from tests.conformance.amadeus_runner.puppet import Puppet, Refused
from tests.conformance.faults import Fault, Patch, before, instead, returns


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


FAULTS = [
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
]
