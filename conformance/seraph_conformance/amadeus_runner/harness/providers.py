"""The contributions that take requests, and which of them work. A `require_` function skips the test if none fits."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pytest

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, CONTEXT_CONTRACT, TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.package import Contribution, RunnerManifest
from seraph_conformance.amadeus_protocol.wire import Notification, RequestId, Response
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, once_per_run
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, RunnerSession, describe_response
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import skip

_METHODS = {TTS_CONTRACT: "tts.synthesize", ASR_CONTRACT: "asr.transcribe", CONTEXT_CONTRACT: "context.query"}
_FIRST_REQUIREMENTS = {TTS_CONTRACT: "TTS-01", ASR_CONTRACT: "ASR-01", CONTEXT_CONTRACT: "CTX-01"}
_CONTRACT_NAMES = {
    constants.TTS_CONTRACT: "TTS backend",
    constants.ASR_CONTRACT: "ASR backend",
    constants.CONTEXT_CONTRACT: "context source",
    constants.OBSERVER_CONTRACT: "observer",
}
_CHARACTERS_PER_SECOND = 30
_HEAD_START_SECONDS = 0.1


@dataclass(frozen=True)
class Provider:
    """A voice backend or a context source, for the checks that hold whatever the contract."""

    contribution: Contribution

    def __hash__(self) -> int:
        return hash(self.name)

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
    def has_deadline(self) -> bool:
        """A query carries a deadline, so it may fail on a busy machine."""
        return self.contract == CONTEXT_CONTRACT

    def params(self, session: RunnerSession, size: int = samples.SHORT) -> samples.Params:
        """Valid params. `size` is a length of text, or as much audio as that would take to say."""
        if self.contract == TTS_CONTRACT:
            return samples.synthesis(self.contribution, size)
        if self.contract == ASR_CONTRACT:
            return samples.transcription(samples.tone(size / _CHARACTERS_PER_SECOND))
        return samples.query(session.manifest, session.grants)

    def begin(self, session: RunnerSession, size: int = samples.SHORT, id: RequestId | None = None) -> Call:
        return session.request(self.method, self.params(session, size), id=id)

    def ask(self, session: RunnerSession) -> Response:
        """Make a short request. A source may miss its deadline on a busy machine, so it gets three tries."""
        for _ in range(3):
            response = session.wait(self.begin(session))
            if not self.has_deadline or response.code not in (ErrorCode.DEADLINE_EXCEEDED, ErrorCode.CANCELLED):
                break
        return response

    def get_started(self, session: RunnerSession, size: int = samples.LONG) -> Call:
        """Begin, and return when the first audio has come, or else when the work has had time to start."""
        call = self.begin(session, size)
        streams = self.contribution.get("streaming")
        session.await_activity(call, session.limits.ping if streams else _HEAD_START_SECONDS)
        return call


def providers_of(manifest: RunnerManifest, contract: str | None = None) -> Iterator[Provider]:
    """Each TTS backend, and the first contribution of the other contracts, whose requests cannot choose one."""
    for each in _METHODS if contract is None else [contract]:
        contributions = manifest.serving(each)
        yield from map(Provider, contributions if each == TTS_CONTRACT else contributions[:1])


def require_declared(pool: RunnerPool, contract: str) -> list[Contribution]:
    return pool.manifest.serving(contract) or skip(f"the manifest declares no {_CONTRACT_NAMES[contract]}")


@once_per_run
def first_answer(pool: RunnerPool, provider: Provider) -> Response:
    """The answer to the plainest request. Skips the test if a Host would send this contribution nothing."""
    session = pool.serving()
    if session.reports_error(provider.contribution):
        detail = session.health_of(provider.contribution).get("detail")
        skip(f"{provider.name} reports health `error` ({detail}): see {PREFIX}-config and {PREFIX}-secret")
    return provider.ask(session)


def require_answer(pool: RunnerPool, provider: Provider) -> Response:
    """`first_answer`, for a check that is not the one to fail if none comes."""
    try:
        return first_answer(pool, provider)
    except RunnerFailure:
        skip(f"{provider.name} does not answer a plain request: see {provider.first_requirement}")


def require_working(pool: RunnerPool, contract: str) -> list[Provider]:
    """The contributions of this contract that serve a plain request."""
    require_declared(pool, contract)
    reasons = {provider: _why_not_working(pool, provider) for provider in providers_of(pool.manifest, contract)}
    return [provider for provider, reason in reasons.items() if not reason] or skip(next(iter(reasons.values())))


def working_providers(pool: RunnerPool) -> list[Provider]:
    """One working contribution of each contract that has requests; perhaps none."""
    firsts: dict[str, Provider] = {}
    for provider in providers_of(pool.manifest):
        if provider.contract not in firsts and not _why_not_working(pool, provider):
            firsts[provider.contract] = provider
    return list(firsts.values())


def require_providers(pool: RunnerPool) -> list[Provider]:
    """`working_providers`, for a check that needs at least one."""
    first = next(providers_of(pool.manifest), None) or skip("no contribution of this package takes requests")
    return working_providers(pool) or require_working(pool, first.contract)


def _why_not_working(pool: RunnerPool, provider: Provider) -> str:
    try:
        response = require_answer(pool, provider)
    except pytest.skip.Exception as reason:
        if pool.cannot_start:
            raise
        return str(reason)
    if response.code == ErrorCode.CONTRIBUTION_ERROR:
        return f"{provider.name} fails with {describe_response(response)}: see {PREFIX}-config and {PREFIX}-secret"
    return "" if response.ok else f"{provider.name} refuses a plain request: see {provider.first_requirement}"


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
