"""Runners whose voice is faulty."""

import base64
import threading
import time

from tests.conformance.amadeus_runner.faults.common import (
    HURRY,
    REVOKED,
    SHORT_PATIENCE,
    SLOW,
    FaultInPackage,
    cancels_everything,
    hang,
    refuses,
)
from tests.conformance.amadeus_runner.puppet import Puppet, require
from tests.conformance.faults import Fault, Patch, after, before, instead, returns, takes


def chunks(change):
    return takes(Puppet, "chunk", lambda chunk: chunk | change(chunk))


def audio(change):
    return chunks(lambda chunk: {"pcm_s16le": base64.b64encode(change(base64.b64decode(chunk["pcm_s16le"]))).decode()})


def refuses_speech(condition):
    return before(Puppet, "check_speech", lambda puppet, params: require(not condition(params)))


def deaf_to_cancel(puppet, job):
    time.sleep(0.02)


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


def frees_slot_late(original, puppet, job):
    return threading.Timer(0.25, original, [puppet, job]).start() if job.cancelled.is_set() else original(puppet, job)


FAULTS = [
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
]
