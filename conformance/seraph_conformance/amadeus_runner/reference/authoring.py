"""What a package's code sees. The names used for speech synthesis are those of the Amadeus SDK."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import AsyncGeneratorType, CoroutineType, GeneratorType, MappingProxyType
from typing import Any, NamedTuple, Protocol, TypeVar

from . import protocol

Handler = TypeVar("Handler", bound=Callable[..., Any])


class CancelledError(Exception):
    """Raised by `RequestContext.check_cancelled` to unwind a handler."""


class ContributionError(Exception):
    """A failure to tell the Host about. With `health`, the contribution reports that state until it next succeeds."""

    def __init__(self, detail: str, *, retryable: bool = False, health: str | None = None) -> None:
        super().__init__(detail)
        self.retryable = retryable
        self.health = health


class TTSRequest(NamedTuple):
    utterance_id: str
    text: str
    language: str
    speed: float = 1.0
    deadline_ms: int | None = None


class AudioChunk(NamedTuple):
    sample_rate: int
    pcm_s16le: bytes


class ASRRequest(NamedTuple):
    segment_id: str
    mode: str
    sample_rate: int
    pcm_s16le: bytes
    hotwords: str = ""


class ContextQuery(NamedTuple):
    turn_id: str
    session_ref: str
    language: str
    budget_tokens: int
    deadline_ms: int
    user_text: str | None = None


class Event(NamedTuple):
    topic: str
    seq: int
    payload: Mapping[str, Any]
    dropped: int = 0


class RequestContext:
    """The settings as they were when a request began, and its cancellation."""

    def __init__(
        self,
        *,
        config: Mapping[str, Any] | None = None,
        secrets: Mapping[str, str] | None = None,
        paths: Mapping[str, str] | None = None,
        notify: Callable[[dict[str, str]], bool] = lambda params: False,
    ) -> None:
        self.config, self.secrets, self.paths = (
            MappingProxyType({**(each or {})}) for each in (config, secrets, paths)
        )
        self._notify = notify
        self._guard = threading.Lock()
        self._cleanups: list[Callable[[], object]] | None = []  # None once cancelled

    def cancelled(self) -> bool:
        return self._cleanups is None

    def check_cancelled(self) -> None:
        if self._cleanups is None:
            raise CancelledError

    def on_cancel(self, callback: Handler) -> Handler:
        """Have `callback` run when the request is cancelled: the way to break out of a blocking call."""
        with self._guard:
            if self._cleanups is not None:
                self._cleanups.append(callback)
                return callback
        callback()
        return callback

    def cancel(self) -> None:
        """Mark the request as cancelled. Each callback gets a thread, since any of them may block."""
        with self._guard:
            cleanups, self._cleanups = self._cleanups or [], None
        for cleanup in cleanups:
            threading.Thread(target=call_handler, args=(cleanup,), daemon=True).start()

    def notify(self, fact: str, urgency: str = "normal", source_ref: str | None = None) -> bool:
        """Ask the Host to tell the user `fact`, without waiting. False if the package does not hold that grant."""
        if urgency not in ("low", "normal", "high"):
            raise ValueError("urgency must be low, normal or high")
        params = {"fact": fact[: protocol.MAX_FACT], "urgency": urgency}
        if source_ref is not None:
            params["source_ref"] = source_ref[: protocol.MAX_REF]
        return self._notify(params)


class MemoryStore(Protocol):
    """What a context source of category `memory` offers besides its queries."""

    def page(self, cursor: str | None, limit: int) -> tuple[Sequence[Mapping[str, Any]], str | None]:
        """At most `limit` items after `cursor`, and the next cursor if there are more."""

    def forget(self, refs: Sequence[str]) -> Iterable[str]:
        """Delete these for good, and return those that existed."""

    def export(self) -> Path:
        """Write everything to a JSON file in the data folder."""


class Extension:
    """The object that a manifest's `runtime.entry` names. Its decorators register the package's handlers."""

    def __init__(self) -> None:
        self.handlers: dict[str, dict[str, Callable[..., Any]]] = {name: {} for name in protocol.KIND_OF_CONTRACT}
        self.on_initialize: Callable[[RequestContext], object] = lambda context: None
        self.on_shutdown: Callable[[], object] = lambda: None
        self.memory: MemoryStore | None = None

    def tts(self, contribution_id: str) -> Callable[[Handler], Handler]:
        """Register `handler(TTSRequest, RequestContext)`, which yields AudioChunks."""
        return self._registrar(protocol.TTS_CONTRACT, contribution_id)

    def asr(self, contribution_id: str) -> Callable[[Handler], Handler]:
        """Register `handler(ASRRequest, RequestContext)`, which returns text, or None for no speech."""
        return self._registrar(protocol.ASR_CONTRACT, contribution_id)

    def context_source(self, contribution_id: str, memory: MemoryStore | None = None) -> Callable[[Handler], Handler]:
        """Register `handler(ContextQuery, RequestContext)`, which yields items, best first."""
        if memory is not None:
            self.memory = memory
        return self._registrar(protocol.CONTEXT_CONTRACT, contribution_id)

    def observer(self, contribution_id: str) -> Callable[[Handler], Handler]:
        """Register `handler(Event, RequestContext)`."""
        return self._registrar(protocol.OBSERVER_CONTRACT, contribution_id)

    def initialize(self, function: Handler) -> Handler:
        """Register `function(RequestContext)` to run before the Runner reports ready."""
        self.on_initialize = function
        return function

    def shutdown(self, function: Handler) -> Handler:
        """Register `function()` to run before the process ends."""
        self.on_shutdown = function
        return function

    def _registrar(self, contract: str, contribution_id: str) -> Callable[[Handler], Handler]:
        if contribution_id in self.handlers[contract]:
            raise ValueError(f"{contribution_id!r} is registered twice")

        def register(handler: Handler) -> Handler:
            self.handlers[contract][contribution_id] = handler
            return handler

        return register


def call_handler(function: Callable[..., Any], *arguments: object, may_yield: bool = False) -> Any:
    """Call a package's function. One whose body a call does not run is an error, and not a silent success."""
    result = function(*arguments)
    if isinstance(result, CoroutineType):
        result.close()
    if isinstance(result, (CoroutineType, AsyncGeneratorType)):
        problem = "is `async`, so it never runs. Make it a plain `def`; that may call `asyncio.run`"
    elif isinstance(result, GeneratorType) and not may_yield:
        problem = "has a `yield`, so it never runs. Only speech and context items are yielded"
    else:
        return result
    raise NotImplementedError(f"`{getattr(result, '__qualname__', function)}` {problem}.")
