"""The rules of JSON-RPC on a Runner's connection: framing, ids, cancelling and limits."""

import json
import time

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import setting, tts
from seraph_conformance.amadeus_host.probe.run import SOUND, ProbeLine
from seraph_conformance.amadeus_host.waiting import EARLY
from seraph_conformance.amadeus_protocol.constants import MAX_LINE_BYTES, ErrorCode
from seraph_conformance.core import Group, skip

requests = Group("requests", needs=[needs.TTS])

STALE = b"\x7f\x7e" * 160


def _framing_error(line: ProbeLine) -> str | None:
    message = line.message
    if len(line.raw) >= MAX_LINE_BYTES:
        return "is longer than 8 MiB"
    if not message:
        return "is not a JSON object in UTF-8"
    if message.get("jsonrpc") != "2.0":
        return 'lacks "jsonrpc": "2.0"'
    if "method" in message:
        is_sound = isinstance(message["method"], str) and isinstance(message.get("params", {}), dict | list)
        return None if is_sound else "has a malformed method or params"
    is_sound = "id" in message and ("result" in message) != ("error" in message)
    return None if is_sound else "is neither a request, a notification nor a response"


@requests.must(
    "HOST-16",
    "Each line to a Runner is JSON-RPC 2.0 in UTF-8, of at most 8 MiB, and no request id is used twice.",
    basis="core §6.1, §6.2",
)
def test_lines_are_json_rpc(host: HostDriver) -> None:
    probe = host.probe(config={"place": setting()})
    run = host.activate(probe, place="Zürich\n東京")
    for text in ("Grüße.", "こんにちは。", "Two\nlines."):
        host.speak(probe, text)
    run.expect("tts.synthesize", 3)
    host.stop()
    for line in run.lines:
        error = _framing_error(line) if line.from_host else None
        assert error is None, f"A line from the Host {error}: {line.raw[:120]!r}"
    ids = [json.dumps(message["id"]) for message in run.messages if "method" in message and "id" in message]
    repeated = sorted({each for each in ids if ids.count(each) > 1})
    assert not repeated, f"The Host used the request id {repeated[0]} more than once."


@requests.must(
    "HOST-28",
    "A Runner's unknown request gets -32601, and its unknown notification is ignored.",
    basis="core §6.2",
)
def test_unknown_methods(host: HostDriver) -> None:
    probe = host.probe()
    run = host.activate(probe)
    run.notify("probe.unknown_notification")
    response = run.ask("probe.unknown_request")
    code = (response.get("error") or {}).get("code")
    assert code == ErrorCode.METHOD_NOT_FOUND, f"Expected error -32601 for an unknown request, but got {response}."
    stray = [message for message in run.messages if "method" not in message and message.get("id") is None]
    assert not stray, f"The Host answered a notification: {stray[0]}"
    host.assert_speaks(probe, "after an unknown notification")


@requests.must("HOST-29", "A request whose `deadline_ms` expires is cancelled.", basis="core §6.2")
def test_expired_request_is_cancelled(host: HostDriver) -> None:
    host.shorten(tts_deadline=0.3)
    probe = host.probe()
    run = host.activate(probe)
    began = time.perf_counter()
    utterance, request = host.begin_held_speech(probe, run)
    deadline_ms = request.get("params", {}).get("deadline_ms")
    if deadline_ms is None:
        skip("the Host sends no deadline_ms with tts.synthesize")
    run.expect_cancel(request, after=deadline_ms / 1000)
    waited = run.times("$/cancel")[0] - began
    assert waited >= EARLY * deadline_ms / 1000, f"A request with {deadline_ms} ms was cancelled after {waited:.2f} s."
    run.reject(request, ErrorCode.CANCELLED, "cancelled")
    assert utterance.outcome().error is not None, "The expired utterance counts as spoken."


@requests.must(
    "HOST-30",
    "Chunks and results that come after a response, after a cancel or from an old Activation are discarded.",
    basis="core §4.5, §6.2",
)
def test_audio_after_the_response_is_discarded(host: HostDriver) -> None:
    probe = host.probe()
    run = host.activate(probe)
    host.assert_speaks(probe, "at first")
    answered = run.expect("tts.synthesize")
    utterance, current = host.begin_held_speech(probe, run)
    run.send_chunk(answered, 0, STALE)
    run.finish_speech(answered, chunks=1)
    run.speak(current)
    speech = utterance.outcome()
    assert STALE not in speech.audio, "A chunk for an answered request was played in the next utterance."
    assert (speech.audio, speech.error) == (SOUND, None), "Late messages for one request spoilt the next utterance."


@requests.also("HOST-30")
def test_audio_after_a_cancel_is_discarded(host: HostDriver) -> None:
    needs.require(host.claims, needs.INTERRUPT)
    probe = host.probe()
    run = host.activate(probe)
    host.assert_speaks(probe, "without a cancel")
    utterance, request = host.begin_held_speech(probe, run)
    run.send_chunk(request, 0)
    utterance.interrupt()
    run.expect_cancel(request)
    run.send_chunk(request, 1, STALE)
    run.finish_speech(request, chunks=2)
    assert STALE not in utterance.outcome().audio, "A chunk that came after the cancel was played."


@requests.also("HOST-30")
def test_audio_of_an_old_activation_is_discarded(host: HostDriver) -> None:
    needs.require(host.claims, needs.FULL)
    host.shorten(drain=0.1)
    probe = host.probe(config={"model": setting(apply="reactivate")})
    probe.lingers = True
    probe.hold("shutdown")
    old = host.activate(probe)
    cut_short, old_request = host.begin_held_speech(probe, old)
    host.configure(probe, model="larger")
    new = host.serving(probe, 2)
    old.expect_cancel(old_request, after=host.limits.drain)
    utterance, new_request = host.begin_held_speech(probe, new)
    # Ids are per connection, so the old Runner may well use the one that is open on the new connection.
    for request in (old_request, new_request):
        old.send_chunk(request, 0, STALE)
    old.reject(old_request, ErrorCode.CANCELLED, "cancelled")
    old.expect("shutdown")
    new.speak(new_request)
    assert STALE not in cut_short.outcome().audio, "The old Activation's audio was played after its drain."
    assert utterance.outcome().audio == SOUND, "The old Activation's audio reached the new one's utterance."


@requests.must("HOST-31", "At most 16 requests are in flight to one Runner.", basis="core §6.7")
def test_requests_in_flight(host: HostDriver) -> None:
    limit = host.within_draft("in_flight")
    backends = [tts(f"voice-{number}") for number in range(10)]
    probe = host.probe(*backends)
    probe.hold("tts.synthesize")
    run = host.activate(probe)
    for backend in backends * 2:
        host.begin_speech(probe.qualified(backend.declared["id"]))
    run.expect_at_most("tts.synthesize", limit, f"More than {limit} requests are in flight to one Runner.")
