"""The requests that make a contribution work, for checks that hold whatever the contract."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, CONTEXT_CONTRACT, TTS_CONTRACT
from seraph_conformance.amadeus_protocol.wire import Notification, RequestId
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.manifest import Contribution, Manifest
from seraph_conformance.amadeus_runner.session import Session

_METHODS = {TTS_CONTRACT: "tts.synthesize", ASR_CONTRACT: "asr.transcribe", CONTEXT_CONTRACT: "context.query"}
_FIRST_REQUIREMENTS = {TTS_CONTRACT: "TTS-01", ASR_CONTRACT: "ASR-01", CONTEXT_CONTRACT: "CTX-01"}
_CHARACTERS_PER_SECOND = 30
_HEAD_START_SECONDS = 0.1


@dataclass(frozen=True)
class Work:
    contribution: Contribution

    @property
    def contract(self) -> str:
        return str(self.contribution["contract"])

    @property
    def method(self) -> str:
        return _METHODS[self.contract]

    @property
    def name(self) -> str:
        return f"{self.contribution['kind']} `{self.contribution['id']}`"

    @property
    def first_requirement(self) -> str:
        """The requirement that fails when even the plainest request does."""
        return _FIRST_REQUIREMENTS[self.contract]

    @property
    def is_steady(self) -> bool:
        """Whether it should succeed however busy the machine is. A query carries a deadline, so it may not."""
        return self.contract != CONTEXT_CONTRACT

    def params(self, session: Session, size: int = samples.SHORT) -> samples.Params:
        """Valid params. `size` is a length of text, or as much audio as that would take to say."""
        if self.contract == TTS_CONTRACT:
            return samples.synthesis(self.contribution, size)
        if self.contract == ASR_CONTRACT:
            return samples.transcription(samples.tone(size / _CHARACTERS_PER_SECOND))
        return samples.query(session.manifest, session.grants)

    def begin(self, session: Session, size: int = samples.SHORT, id: RequestId | None = None) -> Call:
        return session.request(self.method, self.params(session, size), id=id)

    def get_under_way(self, session: Session, size: int = samples.LONG) -> Call:
        """Begin, and return when the first audio has come, or else when the work has had time to start."""
        call = self.begin(session, size)
        streams = self.contribution.get("streaming")
        session.await_activity(call, session.limits.ping if streams else _HEAD_START_SECONDS)
        return call


def works_of(manifest: Manifest, contract: str | None = None) -> Iterator[Work]:
    """Each TTS backend, and the first contribution of the other contracts, whose requests cannot choose one."""
    for each in _METHODS if contract is None else [contract]:
        contributions = manifest.serving(each)
        yield from map(Work, contributions if each == TTS_CONTRACT else contributions[:1])


def chunks_of(call: Call) -> list[samples.Params]:
    """The params of each chunk that a synthesis has sent."""
    notifications = (entry.line.message for entry in call.progress)
    return [each.params for each in notifications if isinstance(each, Notification) and each.method == "tts.chunk"]


def audio_of(call: Call) -> bytes:
    """The samples that a synthesis has sent, less any chunk that cannot be decoded."""
    audio = bytearray()
    for chunk in chunks_of(call):
        with suppress(ValueError):
            audio += base64.b64decode(str(chunk.get("pcm_s16le")))
    return bytes(audio)
