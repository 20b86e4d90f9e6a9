"""Each contract's requests: check the params at once, and return the work to be done."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from . import protocol
from .authoring import (
    ASRRequest,
    AudioChunk,
    ContextQuery,
    Extension,
    MemoryStore,
    RequestContext,
    TTSRequest,
    call_handler,
)
from .protocol import ErrorCode

Params = dict[str, Any]
SendChunk = Callable[[Params], None]


class RpcError(Exception):
    """A request that is answered with an error before any work begins."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class PreparedRequest(NamedTuple):
    contract: str
    contribution_id: str
    run: Callable[[RequestContext, SendChunk], Params]


def member(
    params: Params, name: str, kind: type, low: float = 0, high: float = float("inf"), default: Any = ...
) -> Any:
    """`params[name]`, of type `kind`, with its value or else its length between `low` and `high`."""
    value = params.get(name)
    if value is None and default is not ...:
        return default
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise RpcError(ErrorCode.INVALID_PARAMS, f"`{name}` is missing or has the wrong type")
    if not low <= (value if isinstance(value, (int, float)) else len(params[name])) <= high:
        raise RpcError(ErrorCode.INVALID_PARAMS, f"`{name}` is out of range")
    return value


def _handlers(extension: Extension, contract: str) -> dict[str, Callable[..., Any]]:
    if not extension.handlers[contract]:
        raise RpcError(ErrorCode.METHOD_NOT_FOUND, f"the package does not implement {contract}")
    return extension.handlers[contract]


def _first_handler(extension: Extension, contract: str) -> tuple[str, Callable[..., Any]]:
    """Only synthesis requests say which contribution they mean."""
    return next(iter(_handlers(extension, contract).items()))


def synthesize(extension: Extension, params: Params) -> PreparedRequest:
    backends = _handlers(extension, protocol.TTS_CONTRACT)
    chosen = member(params, "contribution_id", str, default=next(iter(backends)) if len(backends) == 1 else ...)
    if chosen not in backends:
        raise RpcError(ErrorCode.INVALID_PARAMS, "`contribution_id` names no backend of this package")
    request = TTSRequest(
        member(params, "utterance_id", str, 1, protocol.MAX_CORRELATION_ID),
        member(params, "text", str, 1, protocol.MAX_TEXT),
        member(params, "language", str, 1),
        float(member(params, "speed", float, 0.5, 2.0, default=1.0)),
        member(params, "deadline_ms", int, 1, default=None),
    )

    def run(context: RequestContext, send_chunk: SendChunk) -> Params:
        count = size = rate = 0
        for chunk in call_handler(backends[chosen], request, context, may_yield=True):
            context.check_cancelled()
            rate = _checked_rate(chunk, rate)
            for start in range(0, len(chunk.pcm_s16le), protocol.MAX_CHUNK_BYTES):
                piece = chunk.pcm_s16le[start : start + protocol.MAX_CHUNK_BYTES]
                send_chunk({"seq": count, "sample_rate": rate, "pcm_s16le": protocol.encode_pcm(piece)})
                count, size = count + 1, size + len(piece)
        if not count:
            raise ValueError("the backend produced no audio")
        return {"chunks": count, "duration_ms": protocol.duration_ms(size, rate)}

    return PreparedRequest(protocol.TTS_CONTRACT, chosen, run)


def _checked_rate(chunk: AudioChunk, earlier_rate: int) -> int:
    if type(chunk.sample_rate) is not int or not protocol.MIN_RATE <= chunk.sample_rate <= protocol.MAX_RATE:
        raise ValueError(f"sample_rate must be an integer from {protocol.MIN_RATE} to {protocol.MAX_RATE}")
    if earlier_rate not in (0, chunk.sample_rate):
        raise ValueError("sample_rate changed within an utterance")
    if len(chunk.pcm_s16le) % 2:
        raise ValueError("pcm_s16le must hold whole 16-bit samples")
    return chunk.sample_rate


def transcribe(extension: Extension, params: Params) -> PreparedRequest:
    contribution_id, handler = _first_handler(extension, protocol.ASR_CONTRACT)
    if params.get("mode") not in ("final", "speculative"):
        raise RpcError(ErrorCode.INVALID_PARAMS, "`mode` should be final or speculative")
    try:
        pcm = protocol.decode_pcm(member(params, "pcm_s16le", str), protocol.MAX_SEGMENT_BYTES)
    except ValueError as error:
        raise RpcError(ErrorCode.INVALID_PARAMS, f"`pcm_s16le` {error}") from None
    request = ASRRequest(
        member(params, "segment_id", str, 1, protocol.MAX_CORRELATION_ID),
        params["mode"],
        member(params, "sample_rate", int, protocol.ASR_RATE, protocol.ASR_RATE),
        pcm,
        member(params, "hotwords", str, 0, protocol.MAX_HOTWORDS, default=""),
    )

    def run(context: RequestContext, _: SendChunk) -> Params:
        text = call_handler(handler, request, context)
        if text is not None and not isinstance(text, str):
            raise TypeError("a transcription must be a string or None")
        return {"text": text}

    return PreparedRequest(protocol.ASR_CONTRACT, contribution_id, run)


def query(extension: Extension, params: Params) -> PreparedRequest:
    contribution_id, handler = _first_handler(extension, protocol.CONTEXT_CONTRACT)
    request = ContextQuery(
        member(params, "turn_id", str),
        member(params, "session_ref", str),
        member(params, "language", str, 1),
        member(params, "budget_tokens", int),
        member(params, "deadline_ms", int, 1),
        member(params, "user_text", str, default=None),
    )

    def run(context: RequestContext, _: SendChunk) -> Params:
        items = call_handler(handler, request, context, may_yield=True)
        return {"items": list(itertools.islice(items, protocol.MAX_ITEMS))}

    return PreparedRequest(protocol.CONTEXT_CONTRACT, contribution_id, run)


def _memory_work(extension: Extension, run: Callable[[MemoryStore], Params]) -> PreparedRequest:
    contribution_id, _ = _first_handler(extension, protocol.CONTEXT_CONTRACT)
    store = extension.memory
    if store is None:
        raise RpcError(ErrorCode.METHOD_NOT_FOUND, "the package keeps no memories")
    return PreparedRequest(protocol.CONTEXT_CONTRACT, contribution_id, lambda context, send_chunk: run(store))


def list_memories(extension: Extension, params: Params) -> PreparedRequest:
    cursor = member(params, "cursor", str, default=None)
    limit = member(params, "limit", int, 1, protocol.MAX_PAGE)

    def run(store: MemoryStore) -> Params:
        items, next_cursor = store.page(cursor, limit)
        return {"items": items} if next_cursor is None else {"items": items, "next_cursor": next_cursor}

    return _memory_work(extension, run)


def forget(extension: Extension, params: Params) -> PreparedRequest:
    refs = member(params, "refs", list, 0, protocol.MAX_PAGE)
    if not all(isinstance(ref, str) for ref in refs):
        raise RpcError(ErrorCode.INVALID_PARAMS, "`refs` should hold strings")

    def run(store: MemoryStore) -> Params:
        forgotten = list(store.forget(refs))
        return {"forgotten": forgotten, "missing": [ref for ref in refs if ref not in forgotten]}

    return _memory_work(extension, run)


def export(extension: Extension, params: Params) -> PreparedRequest:
    return _memory_work(extension, lambda store: {"path": str(store.export())})


METHODS: dict[str, Callable[[Extension, Params], PreparedRequest]] = {
    "tts.synthesize": synthesize,
    "asr.transcribe": transcribe,
    "context.query": query,
    "memory.list": list_memories,
    "memory.forget": forget,
    "memory.export": export,
}
