"""Hosts that break the contracts for speech, context and events."""

import threading
from dataclasses import replace

from seraph_conformance.amadeus_host import Refused
from seraph_conformance.amadeus_host.reference import voice
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.context import ContextService
from seraph_conformance.amadeus_host.reference.contributions import ActiveContributions
from seraph_conformance.amadeus_host.reference.events import EventQueue, EventService
from seraph_conformance.amadeus_host.reference.request import RunnerRequest, parse
from seraph_conformance.amadeus_host.reference.voice import VoiceService
from seraph_conformance.amadeus_protocol.messages import TtsChunk
from tests.conformance.amadeus_host.faults.common import (
    GRANTS_EVERY_REQUEST,
    LONG,
    NO_LIMIT_IN_FLIGHT,
    READY_AT_ONCE,
    fault,
    once_active,
)
from tests.conformance.faults import Patch, after, before, instead, returns, skips, takes


def wait_until_read(connection):
    """Return once the Runner has read all that was sent to it."""
    connection.wait(connection.request("$/ping", {}), LONG)


def first_backend(voice):
    return next(voice._contributions.all("voice_backend")).qualified_id


def picks_any_backend(original, self, backend, language):
    return original(self, backend or first_backend(self), language)


def falls_back_on_any_backend(original, self, text, language, backend, utterance):
    speech = original(self, text, language, backend, utterance)
    if backend and speech.error:
        return original(self, text, language, first_backend(self), utterance)
    return speech


def forget_cancelled_requests(self, *arguments):
    self._requests = [request for request in self._requests if not request.is_over]


def plays_despite(complaint):
    def stream(original, self, request):
        try:
            yield from original(self, request)
        except Refused as refusal:
            if complaint not in str(refusal):
                raise
            yield from (parse(TtsChunk, params) for params in request.progress())

    return Patch(VoiceService, "_stream", stream)


def restart_if_unanswered(self, reason):
    def restart():
        wait_until_read(self._connection)
        if not self._connection.wait_until(lambda: not self.is_open, 0.5):
            self._connection.close()

    if "interrupted" in reason:
        threading.Thread(target=restart, daemon=True).start()


def mislabels_audio(original, self, segment, backend, audio, sample_rate, mode):
    return original(self, segment, backend, audio, 16000, mode)


def always_sends_the_text(original, self, source, session, turn_id, user_text):
    return original(self, source, session, turn_id, user_text) | {"user_text": user_text}


def asks_one_by_one(original, self, source, params):
    request = original(self, source, params)
    wait_until_read(request._connection)
    request._connection.wait_until(lambda: request.is_over, 0.26)  # Twice this is more than the deadline.
    return request


def cuts_the_last_item(original, self, texts, budget):
    kept = original(self, texts, budget)
    return [*kept, texts[len(kept)][:20]]


def forget_all_at_once(self, source, refs):
    self._begin(source, "memory.forget", {"refs": list(refs)})


def follows_links(original, self, data, named):
    return original(self, data, (data / named).resolve())


def share_one_count(self, topic, event):
    self._sent[topic] = max(self._sent.values(), default=0)


def drop_the_newest(self):
    self._dropped[self._waiting.pop()[0]] += 1


def making_refs(make):
    return instead(ActiveContributions, "opaque_ref", lambda self, contribution, own_id: make(own_id))


NO_PARAMETER_CHECK = skips(Activation, "_check_params")
NO_DEADLINE = takes(Activation, "begin", lambda seconds: LONG)
ANY_TOPIC = instead(EventService, "_is_subscribed", lambda self, observer, topic: observer.takes_work)
ANY_EXPORT = instead(ContextService, "_inside", lambda self, data, named: data / named)

FAULTS = [
    fault(47, "picks-any-backend", "no backend selected", Patch(VoiceService, "_choose", picks_any_backend)),
    fault(47, "falls-back-on-remote", "fell back", Patch(VoiceService, "speak", falls_back_on_any_backend)),
    fault(48, "sends-any-text", "`text`", NO_PARAMETER_CHECK),
    fault(48, "sends-any-language", "was sent de", skips(voice, "_primary", "any")),
    fault(49, "no-limit-for-a-backend", "More than 2", NO_LIMIT_IN_FLIGHT),
    fault(
        49,
        "frees-a-slot-on-cancel",
        "cancels were unanswered",
        before(Activation, "_has_room", forget_cancelled_requests),
        test="unanswered",
    ),
    fault(50, "plays-over-a-gap", "counts as spoken", plays_despite("was due"), test="seq-gap"),
    fault(50, "plays-over-a-rate-change", "counts as spoken", plays_despite("sample rate"), test="rate-change"),
    fault(50, "accepts-silence", "counts as spoken", plays_despite("no audio"), test="no-audio"),
    fault(51, "restarts-after-a-slow-cancel", "slow answer", after(RunnerRequest, "cancel", restart_if_unanswered)),
    fault(52, "sends-any-audio", "`sample_rate`", NO_PARAMETER_CHECK),
    fault(52, "mislabels-audio", "not converted", Patch(VoiceService, "transcribe", mislabels_audio)),
    fault(53, "lets-a-guess-run-on", "to send $/cancel", skips(VoiceService, "_supersede")),
    fault(
        54, "always-sends-the-text", "without its grant", Patch(ContextService, "_turn_params", always_sends_the_text)
    ),
    fault(55, "asks-one-by-one", "at the same time", Patch(ContextService, "_ask", asks_one_by_one)),
    fault(55, "hides-lateness", "not recorded", returns(ContextService, "gather", lambda turn: replace(turn, late=[]))),
    fault(
        56, "cuts-an-item", "second.', 'w0 w1", Patch(ContextService, "_within_budget", cuts_the_last_item), NO_DEADLINE
    ),
    fault(
        57,
        "forgets-all-at-once",
        "`refs`",
        NO_PARAMETER_CHECK,
        instead(ContextService, "forget_memories", forget_all_at_once),
    ),
    fault(57, "forgets-one-page", "told of 100", takes(ContextService, "forget_memories", lambda refs: refs[:100])),
    fault(57, "lists-one-page", "lists 100", takes(ContextService, "list_memories", lambda count: 100)),
    fault(57, "trusts-any-export", "outside the data directory", ANY_EXPORT, test="export"),
    fault(57, "follows-links", "linked folder", Patch(ContextService, "_inside", follows_links), test="export"),
    fault(58, "ignores-topics", "undeclared topic", ANY_TOPIC),
    fault(58, "does-not-await-ready", "sent before ready", READY_AT_ONCE, once_active("emit"), test="before_ready"),
    fault(58, "ignores-refusals", "grant was refused", GRANTS_EVERY_REQUEST),
    fault(59, "counts-across-topics", "seq runs", before(EventQueue, "_send", share_one_count)),
    fault(60, "drops-the-newest", "the newest event", instead(EventQueue, "_overflow", drop_the_newest)),
    fault(60, "does-not-count-losses", "dropped is 0", skips(EventQueue, "_losses", {})),
    fault(60, "never-drops", "were kept", skips(EventQueue, "_overflow")),
    fault(61, "reveals-its-ids", "own ids", making_refs(lambda own_id: own_id)),
    fault(61, "shares-refs", "Two packages", making_refs(lambda own_id: str(hash(own_id)))),
]
