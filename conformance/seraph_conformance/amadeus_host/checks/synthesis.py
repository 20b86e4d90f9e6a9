"""Text to speech."""

from collections.abc import Callable

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import tts
from seraph_conformance.amadeus_host.probe.run import SOUND, ProbeRun, RawMessage, assert_shape
from seraph_conformance.amadeus_protocol.constants import MAX_SYNTHESES, ErrorCode
from seraph_conformance.core import Group, skip

synthesis = Group("synthesis", needs=[needs.TTS])

SLOW_CANCEL = 1.5
"""Seconds. Well below the 10 s after which the experimental Host, against the contract, restarts a Runner."""


@synthesis.must(
    "HOST-47",
    "A `remote` backend is never chosen for the user, not even when the selected one fails.",
    basis="core §9.5",
)
def test_remote_backend_needs_a_choice(host: HostDriver) -> None:
    remote, local = host.probe(tts(deployment="remote"), name="a"), host.probe(name="b")
    local.handlers["tts.synthesize"] = lambda run, request: run.reject(
        request, ErrorCode.CONTRIBUTION_ERROR, "Out of order.", retryable=False, detail="Out of order."
    )

    def is_used() -> bool:
        return any(run.received("tts.synthesize") for run in remote.runs)

    _, local_run = host.activate_all(remote, local)
    host.begin_speech(None).outcome()
    assert not is_used(), "With no backend selected, the Host chose a remote one."
    host.speak(local)
    local_run.expect("tts.synthesize")
    host.assert_never(is_used, "When the selected backend failed, the Host fell back on a remote one.")
    host.assert_speaks(remote, "on the remote backend, once the user had selected it")


@synthesis.must(
    "HOST-48",
    "A synthesis request keeps to the limits and the declared languages, and names its backend if there are several.",
    basis="voice §1, §2.3",
)
def test_synthesis_requests(host: HostDriver) -> None:
    probe = host.probe(tts(), tts("second", languages=["ja"]))
    run = host.activate(probe)
    host.assert_speaks(probe, "for ordinary text")
    host.begin_speech(probe.qualified("second"), "こんにちは。", "ja-JP").outcome()
    named = [params.get("contribution_id") for params in run.params("tts.synthesize")]
    assert named == ["voice", "second"], f"Expected a request for voice and one for second (in ja-JP), but got {named}."
    # The Host may refuse each of these, or make something valid of it.
    for text, language in (("A long speech. " * 300, "en"), ("x" * 2001, "en"), ("", "en"), ("Guten Tag.", "de")):
        host.begin_speech(probe.qualified(), text, language).outcome()
    for request in run.received("tts.synthesize"):
        assert_shape(request)
        backend, language = (request["params"].get(key) for key in ("contribution_id", "language"))
        declared = {"voice": "en", "second": "ja"}.get(backend)
        assert language.lower().split("-")[0] == declared, f"{backend} declares {declared}, but was sent {language}."


@synthesis.must(
    "HOST-49",
    "At most two syntheses are open on a backend. A cancelled one is open until it is answered.",
    basis="voice §2.3",
)
def test_two_open_requests(host: HostDriver) -> None:
    probe = host.probe()
    probe.hold("tts.synthesize")
    run = host.activate(probe)
    for _ in range(MAX_SYNTHESES + 2):
        host.begin_speech(probe.qualified())
    limit = min(MAX_SYNTHESES, host.limits.in_flight)
    run.expect_at_most("tts.synthesize", limit, f"More than {limit} syntheses are open on one backend.")


@synthesis.also("HOST-49")
def test_unanswered_cancels_stay_open(host: HostDriver) -> None:
    needs.require(host.claims, needs.INTERRUPT)
    probe = host.probe()
    run = host.activate(probe)
    limit = min(MAX_SYNTHESES, host.limits.in_flight)
    for _ in range(limit):
        utterance, request = host.begin_held_speech(probe, run)
        utterance.interrupt()
        run.expect_cancel(request)
    host.assert_no_work(probe, "while the earlier cancels were unanswered")


def _seq_gap(run: ProbeRun, request: RawMessage) -> None:
    run.send_chunk(request, 0)
    run.send_chunk(request, 2)
    run.finish_speech(request, chunks=2)


def _rate_change(run: ProbeRun, request: RawMessage) -> None:
    run.send_chunk(request, 0)
    run.send_chunk(request, 1, SOUND * 2, sample_rate=32000)
    run.finish_speech(request, chunks=2)


def _no_audio(run: ProbeRun, request: RawMessage) -> None:
    run.finish_speech(request, chunks=0)


@synthesis.must(
    "HOST-50",
    "A gap in `seq`, a change of sample rate or a success without audio fails the utterance visibly.",
    basis="voice §2.3",
)
@pytest.mark.parametrize("stream", [_seq_gap, _rate_change, _no_audio], ids=["seq-gap", "rate-change", "no-audio"])
def test_broken_stream_fails(host: HostDriver, stream: Callable[[ProbeRun, RawMessage], None]) -> None:
    probe = host.probe()
    host.activate(probe)
    host.assert_speaks(probe, "for a sound stream")
    probe.handlers["tts.synthesize"] = stream
    assert host.speak(probe).error, "The stream was broken, but the utterance counts as spoken."


@synthesis.must(
    "HOST-51",
    "A cancel that is answered slowly costs no restart and ends no other synthesis.",
    basis="voice §2.3",
    needs=[needs.INTERRUPT],
)
def test_slow_cancel(host: HostDriver) -> None:
    if host.limits.in_flight < MAX_SYNTHESES:
        skip("needs a Host that runs two syntheses at once: its in_flight limit is 1")
    probe = host.probe()
    run = host.activate(probe)
    cancelled, first = host.begin_held_speech(probe, run)
    cancelled.interrupt()
    run.expect_cancel(first)
    # Only now, since an interrupt may cut short all that is being said.
    other, second = host.begin_held_speech(probe, run)
    host.assert_never(
        lambda: run.ended or other.done or run.is_cancelled(second),
        "A slow answer to one cancel ended the Runner or its other synthesis.",
        after=SLOW_CANCEL,
    )
    run.reject(first, ErrorCode.CANCELLED, "cancelled")
    run.speak(second)
    assert other.outcome().audio == SOUND, "The other synthesis did not survive the slow cancel."
    assert len(probe.runs) == 1, "The Runner was restarted after a slow cancel."
