"""Speech synthesis and recognition."""

import threading
import uuid
from collections.abc import Iterator

from seraph_conformance.amadeus_host.adapter import AsrMode, Limits, Refused, Speech
from seraph_conformance.amadeus_host.reference.contributions import ActiveContribution, ActiveContributions
from seraph_conformance.amadeus_host.reference.request import RunnerRequest, parse
from seraph_conformance.amadeus_protocol.messages import SynthesizeResult, TranscribeResult, TtsChunk, encode_pcm

LONGEST_UTTERANCE_SECONDS = 300
ASR_SECONDS = 60


class VoiceService:
    def __init__(self, contributions: ActiveContributions, limits: Limits) -> None:
        self._contributions = contributions
        self._limits = limits
        self._utterances: dict[str, RunnerRequest] = {}
        self._speculative: dict[str, RunnerRequest] = {}
        self._lock = threading.Lock()

    def speak(self, text: str, language: str = "en", backend: str | None = None, utterance: str = "") -> Speech:
        """Synthesise with `backend`, or else with a local one. Name the utterance to be able to interrupt it."""
        utterance = utterance or uuid.uuid4().hex
        played = bytearray()
        try:
            contribution = self._choose(backend, language)
            seconds = self._limits.tts_deadline
            params = {"contribution_id": contribution.declared["id"], "utterance_id": utterance, "text": text}
            with self._lock:
                request = self._utterances[utterance] = contribution.begin(
                    "tts.synthesize", {**params, "language": language, "deadline_ms": round(seconds * 1000)}, seconds
                )
            try:
                for chunk in self._stream(request):
                    played += chunk.pcm
            finally:
                request.cancel("The utterance failed.")
                self._utterances.pop(utterance, None)
        except Refused as failure:
            return Speech(bytes(played), str(failure))
        return Speech(bytes(played))

    def interrupt(self, utterance: str) -> None:
        with self._lock:
            if request := self._utterances.get(utterance):
                request.cancel("The utterance was interrupted.")

    def transcribe(self, segment: str, backend: str, audio: bytes, sample_rate: int, mode: AsrMode) -> str | None:
        """Audio that is not at 16 kHz, or is longer than 120 s, is refused."""
        contribution = self._contributions.find(backend, "voice_backend", role="asr")
        if mode == "speculative" and not contribution.declared["speculative"]:
            raise Refused(f"{backend} does not take speculative requests.")
        params = {"segment_id": segment, "mode": mode, "sample_rate": sample_rate, "pcm_s16le": encode_pcm(audio)}
        with self._lock:
            self._supersede(segment)
            request = contribution.begin("asr.transcribe", {**params, "deadline_ms": ASR_SECONDS * 1000}, ASR_SECONDS)
            self._speculative = {name: earlier for name, earlier in self._speculative.items() if not earlier.is_over}
            if mode == "speculative":
                self._speculative[segment] = request
        return request.result(TranscribeResult).text

    def _supersede(self, segment: str) -> None:
        if earlier := self._speculative.get(segment):
            earlier.cancel("Later audio of the segment has come.")

    def _choose(self, backend: str | None, language: str) -> ActiveContribution:
        if backend is not None:
            choices = [self._contributions.find(backend, "voice_backend", role="tts")]
        else:
            local = self._contributions.all("voice_backend", role="tts", deployment="local")
            choices = [contribution for contribution in local if contribution.takes_work]
        for contribution in choices:
            if _primary(language) in map(_primary, contribution.declared["languages"]):
                return contribution
        raise Refused(f"{backend} does not speak {language}." if backend else f"No local backend speaks {language}.")

    def _stream(self, request: RunnerRequest) -> Iterator[TtsChunk]:
        count, rate, seconds = 0, None, 0.0
        for params in request.progress():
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
        claimed = request.result(SynthesizeResult).chunks
        if not seconds:
            raise Refused("The backend reported success, but sent no audio.")
        if claimed != count:
            raise Refused(f"The backend reported {claimed} chunks, but sent {count}.")


def _primary(language: str) -> str:
    return language.partition("-")[0].lower()
