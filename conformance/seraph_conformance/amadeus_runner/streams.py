"""The rules for the audio of one synthesis request."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_protocol.messages import SynthesizeResult, TtsChunk, duration_ms, schema_errors

Breach = tuple[str, str]
"""A requirement's id and what was wrong."""

_CHUNK_RULES = {"request_id": "TTS-02", "seq": "TTS-02", "sample_rate": "TTS-03", "pcm_s16le": "TTS-04"}
_RESULT_RULES = {"chunks": "TTS-06", "duration_ms": "TTS-07"}


@dataclass
class Stream:
    """What has arrived so far. A stream with one flaw is not judged on what follows from that flaw."""

    chunks: int = 0
    pcm_bytes: int = 0
    sample_rate: int | None = None
    in_order: bool = True
    measurable: bool = True

    def add(self, params: dict[str, Any]) -> Iterator[Breach]:
        flawed = {str(route[0]): sentence for route, sentence in schema_errors(TtsChunk, params)}
        for name, sentence in flawed.items():
            yield _CHUNK_RULES[name], f"In a tts.chunk, {sentence}."
        if "seq" not in flawed and params["seq"] != self.chunks and self.in_order:
            self.in_order = False
            yield "TTS-02", f"Expected the chunk with `seq` {self.chunks}, but got {params['seq']}."
        self.chunks += 1
        if "sample_rate" not in flawed and self.sample_rate not in (None, params["sample_rate"]):
            flawed["sample_rate"] = "changed"
            yield "TTS-03", f"`sample_rate` went from {self.sample_rate} to {params['sample_rate']} within a request."
        if flawed.keys() & {"sample_rate", "pcm_s16le"}:
            self.measurable = False
            return
        self.sample_rate = params["sample_rate"]
        size = len(params["pcm_s16le"].rstrip("=")) * 3 // 4
        self.pcm_bytes += size
        if not size:
            yield "TTS-05", "A chunk holds no audio; the experimental Host fails the utterance for it."

    def finish(self, result: object, audio_is_owed: bool) -> Iterator[Breach]:
        flawed = set()
        for route, sentence in schema_errors(SynthesizeResult, result if isinstance(result, dict) else {}):
            flawed.add(route[0])
            yield _RESULT_RULES[str(route[0])], f"In the result of tts.synthesize, {sentence}."
        if audio_is_owed and self.measurable and not self.pcm_bytes:
            yield "TTS-01", "A synthesis succeeded without any audio. A backend that has none must answer -32010."
        if not isinstance(result, dict):
            return
        if "chunks" not in flawed and result["chunks"] != self.chunks:
            yield "TTS-06", f"The result counts {result['chunks']} chunks, but {self.chunks} came before it."
        if "duration_ms" not in flawed and self.measurable:
            actual = duration_ms(self.pcm_bytes, self.sample_rate or 1)
            if abs(result["duration_ms"] - actual) > max(1, actual / 100):
                yield "TTS-07", f"`duration_ms` is {result['duration_ms']}, but the audio lasts {actual:.1f} ms."
