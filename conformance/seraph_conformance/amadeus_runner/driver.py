"""The Runner as an author's own tests see it, through the fixture `amadeus_runner`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_protocol import constants, messages
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.package import Contribution
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.providers import chunks_of
from seraph_conformance.amadeus_runner.harness.session import (
    RunnerFailure,
    RunnerSession,
    ViolationLog,
    describe_response,
)
from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation
from seraph_conformance.core import Evidence

__all__ = ["Runner", "RunnerError", "RunnerNotStarted", "Speech"]


class RunnerError(Exception):
    """The Runner answered with a JSON-RPC error."""

    def __init__(self, method: str, response: Response) -> None:
        super().__init__(f"`{method}` was answered with {describe_response(response)}")
        self.code = response.code
        self.data = (response.error or {}).get("data")


class RunnerNotStarted(RunnerFailure):
    def __init__(self, message: str, stderr: str) -> None:
        super().__init__(message)
        self.stderr = stderr


@dataclass(frozen=True)
class Speech:
    """An utterance: mono, signed 16-bit little-endian samples, in the pieces in which they came."""

    chunks: tuple[bytes, ...]
    sample_rate: int
    duration_ms: float

    @property
    def pcm(self) -> bytes:
        return b"".join(self.chunks)


class Runner:
    """Each method waits for its answer. Keyword arguments replace or add to the params that a Host would send."""

    def __init__(self, installation: RunnerInstallation, evidence: Evidence, data: Path | None = None) -> None:
        self._installation, self._evidence = installation, evidence
        self._session = self._start(data=data)

    @property
    def data(self) -> Path:
        """The package's data folder."""
        return self._session.folders.data

    @property
    def stderr(self) -> str:
        """The last 64 KiB of what the latest process has written there."""
        return self._session.connection.stderr

    def call(self, method: str, params: Any = None) -> Any:
        """Send any request, and return its result."""
        return self._result(self._session.request(method, params))

    def synthesize(self, text: str, **params: Any) -> Speech:
        backend = self._contribution(constants.TTS_CONTRACT, params.get("contribution_id"))
        call = self._session.request("tts.synthesize", samples.synthesis(backend) | {"text": text} | params)
        result = messages.SynthesizeResult.model_validate(self._result(call))
        chunks = [messages.TtsChunk.model_validate(each) for each in chunks_of(call)]
        if not chunks:
            raise RunnerFailure("The synthesis succeeded without any audio.")
        return Speech(tuple(chunk.pcm for chunk in chunks), chunks[0].sample_rate, result.duration_ms)

    def transcribe(self, pcm: bytes, **params: Any) -> str | None:
        """`pcm` is mono, signed 16-bit little-endian, at 16 kHz."""
        result = self.call("asr.transcribe", samples.transcription(pcm) | params)
        return messages.TranscribeResult.model_validate(result).text

    def query(self, user_text: str | None = None, **params: Any) -> list[messages.ContextItem]:
        self._contribution(constants.CONTEXT_CONTRACT)
        query = samples.query(self._session.manifest, self._session.grants, user_text)
        return messages.QueryResult.model_validate(self.call("context.query", query | params)).items

    def memories(self, at_least: int = 0) -> list[messages.MemoryItem]:
        """The first 100 memories. Events are handled in the background, so it can wait for `at_least` of them."""
        connection = self._session.connection
        deadline = connection.now + self._session.limits.work
        while True:
            items = messages.ListResult.model_validate(self.call("memory.list", {"limit": constants.MAX_PAGE})).items
            if len(items) >= at_least:
                return items
            if connection.now > deadline:
                raise RunnerFailure(f"Expected at least {at_least} memories, but there are {len(items)}.")
            self._session.listen(0.02)

    def forget(self, *refs: str) -> list[str]:
        """Returns the refs that existed."""
        return messages.ForgetResult.model_validate(self.call("memory.forget", {"refs": list(refs)})).forgotten

    def deliver(self, topic: str, **event: Any) -> None:
        """Send an event. The fields that are not given get plausible values."""
        self._session.deliver(topic, samples.event(topic) | event)

    def notices(self, at_least: int = 0) -> list[messages.NotifyParams]:
        """What the Runner has asked the Host to present, once there are `at_least` such requests."""
        session = self._session
        if not session.wait_until(lambda: len(session.requests) >= at_least, session.limits.work):
            raise RunnerFailure(f"Expected at least {at_least} notices, but there are {len(session.requests)}.")
        return [messages.NotifyParams.model_validate(request.params) for request in session.requests]

    def configure(self, **values: Any) -> None:
        """Change config or secret values: live if the manifest allows that for all of them, else by a restart."""
        manifest = self._session.manifest
        for key in values.keys() & manifest.secret_keys:
            self._evidence.conceal(str(values[key]))
        self._session.target.settings.to_wire(values)  # refuses what a Host would
        if all(manifest.is_live(key) for key in values):
            self._session.change_config(values)
        else:
            self._session.values.update(values)
            self.restart()

    def grant(self, *capabilities: str) -> None:
        """Hold exactly these from now on. At first the Runner holds all that the manifest requests."""
        self._session.change_grants(capabilities)

    def restart(self) -> None:
        """Stop the Runner and start another on the same data, settings and grants."""
        self.stop()
        self._session = self._start(values=self._session.values, grants=self._session.grants, data=self.data)

    def stop(self) -> None:
        self._session.stop(self._session.limits.exit)

    def _start(self, **options: Any) -> RunnerSession:
        session = RunnerSession(self._installation, ViolationLog(), **options)
        self._evidence.add_source(session.exchanges)
        try:
            session.start()
        except RunnerFailure as failure:
            session.stop()
            stderr = session.connection.stderr
            raise RunnerNotStarted(f"{failure}{self._installation.diagnose(stderr)}", stderr) from None
        session.listen(session.limits.work, lambda: all(map(session.health_of, session.manifest.contributions)))
        return session

    def _contribution(self, contract: str, id: str | None = None) -> Contribution:
        contributions = self._session.manifest.serving(contract)
        if not contributions:
            raise ValueError(f"The manifest has no contribution with the contract {contract}")
        return next((each for each in contributions if each["id"] == id), contributions[0])

    def _result(self, call: Call) -> Any:
        response = self._session.wait(call)
        if not response.ok:
            raise RunnerError(call.request.method, response)
        return response.result
