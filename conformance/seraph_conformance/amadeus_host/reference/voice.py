"""Speech synthesis and recognition."""

import threading
import uuid
from collections.abc import Iterator

from seraph_conformance.amadeus_host.adapter import AsrMode
from seraph_conformance.amadeus_host.claims import Limits
from seraph_conformance.amadeus_host.reference.job import Job, parse
from seraph_conformance.amadeus_host.reference.offers import Offer, Offers
from seraph_conformance.amadeus_host.results import Refused, Speech
from seraph_conformance.amadeus_protocol.messages import SynthesizeResult, TranscribeResult, TtsChunk, encode_pcm

LONGEST_UTTERANCE_SECONDS = 300
ASR_SECONDS = 60


class Voice:
    def __init__(self, offers: Offers, limits: Limits) -> None:
        self._offers = offers
        self._limits = limits
        self._utterances: dict[str, Job] = {}
        self._guesses: dict[str, Job] = {}
        self._lock = threading.Lock()

    def speak(self, text: str, language: str = "en", backend: str | None = None, utterance: str = "") -> Speech:
        """Synthesise with `backend`, or else with a local one. Name the utterance to be able to interrupt it."""
        utterance = utterance or uuid.uuid4().hex
        played = bytearray()
        try:
            offer = self._choose(backend, language)
            seconds = self._limits.tts_deadline
            params = {"contribution_id": offer.declared["id"], "utterance_id": utterance, "text": text}
            with self._lock:
                job = self._utterances[utterance] = offer.begin(
                    "tts.synthesize", {**params, "language": language, "deadline_ms": round(seconds * 1000)}, seconds
                )
            try:
                for chunk in self._stream(job):
                    played += chunk.pcm
            finally:
                job.cancel("The utterance failed.")
                self._utterances.pop(utterance, None)
        except Refused as failure:
            return Speech(bytes(played), str(failure))
        return Speech(bytes(played))

    def interrupt(self, utterance: str) -> None:
        with self._lock:
            if job := self._utterances.get(utterance):
                job.cancel("The utterance was interrupted.")

    def transcribe(self, segment: str, backend: str, audio: bytes, sample_rate: int, mode: AsrMode) -> str | None:
        """Audio that is not at 16 kHz, or is longer than 120 s, is refused."""
        offer = self._offers.find(backend, "voice_backend", role="asr")
        if mode == "speculative" and not offer.declared["speculative"]:
            raise Refused(f"{backend} does not take speculative requests.")
        params = {"segment_id": segment, "mode": mode, "sample_rate": sample_rate, "pcm_s16le": encode_pcm(audio)}
        with self._lock:
            self._supersede(segment)
            job = offer.begin("asr.transcribe", {**params, "deadline_ms": ASR_SECONDS * 1000}, ASR_SECONDS)
            self._guesses = {name: guess for name, guess in self._guesses.items() if not guess.is_over}
            if mode == "speculative":
                self._guesses[segment] = job
        return job.result(TranscribeResult).text

    def _supersede(self, segment: str) -> None:
        if guess := self._guesses.get(segment):
            guess.cancel("Later audio of the segment has come.")

    def _choose(self, backend: str | None, language: str) -> Offer:
        if backend is not None:
            choices = [self._offers.find(backend, "voice_backend", role="tts")]
        else:
            local = self._offers.all("voice_backend", role="tts", deployment="local")
            choices = [offer for offer in local if offer.takes_work]
        for offer in choices:
            if _primary(language) in map(_primary, offer.declared["languages"]):
                return offer
        raise Refused(f"{backend} does not speak {language}." if backend else f"No local backend speaks {language}.")

    def _stream(self, job: Job) -> Iterator[TtsChunk]:
        count, rate, seconds = 0, None, 0.0
        for params in job.progress():
            chunk = parse(TtsChunk, params)
            rate = rate or chunk.sample_rate
            seconds += len(chunk.pcm) / 2 / rate
            if chunk.seq != count:
                raise Refused(f"Chunk {chunk.seq} came where {count} was due.")
            if chunk.sample_rate != rate:
                raise Refused(f"The sample rate changed from {rate} to {chunk.sample_rate}.")
            if seconds > LONGEST_UTTERANCE_SECONDS:
                raise Refused(f"The audio is longer than {LONGEST_UTTERANCE_SECONDS} s.")
            count += 1
            yield chunk
        claimed = job.result(SynthesizeResult).chunks
        if not seconds:
            raise Refused("The backend reported success, but sent no audio.")
        if claimed != count:
            raise Refused(f"The backend reported {claimed} chunks, but sent {count}.")


def _primary(language: str) -> str:
    return language.partition("-")[0].lower()
