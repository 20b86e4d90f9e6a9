"""The contributions that take requests, and which of them work. A `require_` function skips the test if none fits."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

import pytest

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, CONTEXT_CONTRACT, TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.package import Contribution, RunnerManifest
from seraph_conformance.amadeus_protocol.wire import Notification, RequestId, Response, as_object
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.pool import LacksCredentials, RunnerPool, judged_by, once_per_run
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.amadeus_runner.harness.tracebacks import blames_the_code
from seraph_conformance.amadeus_runner.options import PREFIX, SECRET_ADVICE
from seraph_conformance.amadeus_runner.target.launcher import PythonLauncher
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

    def ask(self, session: RunnerSession, params: samples.Params | None = None) -> Response:
        return session.wait(self.complete(session, params))

    def complete(self, session: RunnerSession, params: samples.Params | None = None) -> Call:
        """Make a request, by default a short one. A missed deadline or a retryable failure gets three tries."""
        for _ in range(3):
            call = session.request(self.method, params or self.params(session))
            response = session.wait(call)
            if not (self.is_late(response) or session.may_retry(response)):
                break
        return call

    def is_late(self, response: Response) -> bool:
        return self.has_deadline and response.code in (ErrorCode.DEADLINE_EXCEEDED, ErrorCode.CANCELLED)

    def did_work(self, call: Call) -> bool:
        """Whether the request was served with more than an empty result. Its form is for the wire checks."""
        if call.response is None or not call.response.ok:
            return False
        result = as_object(call.response.result)
        return bool(call.progress or result.get("chunks")) if self.contract == TTS_CONTRACT else bool(result)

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


def never_worked(session: RunnerSession, contribution: Contribution, problem: str) -> NoReturn:
    """Fail for a contribution that cannot do its plainest work, or end in an error if it may lack credentials."""
    name, cause = f"{contribution['kind']} `{contribution['id']}`", session.cause()
    if session.target.lacks_credentials(contribution) and not blames_the_code(problem + cause):
        raise LacksCredentials(f"{name} never worked without its credentials: {SECRET_ADVICE}.\nIt {problem}.{cause}")
    launcher = session.target.launcher
    if not cause and isinstance(launcher, PythonLauncher) and launcher.sdk.origin != "reference":
        cause = f"\nThis SDK logs no traceback. To see one, run with {PREFIX}-sdk=reference."
    advice = f"\nIf it lacks a setting, pass {PREFIX}-config or {PREFIX}-secret." if session.manifest.fields else ""
    raise AssertionError(f"{name} never worked: it {problem}.{cause}{advice}")


@once_per_run
def first_call(pool: RunnerPool, provider: Provider) -> Call:
    """The plainest request, answered in any way but as the contribution's own failure."""
    session = pool.serving()
    if session.reports_error(provider.contribution):
        detail = session.health_of(provider.contribution).get("detail")
        never_worked(session, provider.contribution, f"reports health `error` ({detail})")
    call = provider.complete(session)
    if (response := session.wait(call)).code == ErrorCode.CONTRIBUTION_ERROR:
        problem = f"answers a plain {provider.method} with {describe_response(response)}"
        never_worked(session, provider.contribution, problem)
    return call


def first_answer(pool: RunnerPool, provider: Provider) -> Response:
    response = first_call(pool, provider).response
    assert response is not None
    return response


def require_answer(pool: RunnerPool, provider: Provider) -> Response:
    """`first_answer`, for a check that is not the one to fail if there is none."""
    with judged_by(provider.first_requirement, f"{provider.name} does not serve a plain request"):
        return first_answer(pool, provider)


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
        require_answer(pool, provider)
    except pytest.skip.Exception as reason:
        if pool.cannot_start:
            raise
        return str(reason)
    if provider.did_work(first_call(pool, provider)):
        return ""
    return f"{provider.name} does not serve a plain request: see {provider.first_requirement}"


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
