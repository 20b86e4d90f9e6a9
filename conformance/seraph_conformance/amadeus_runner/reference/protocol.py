"""The reference Runner's own copy of the protocol's names and limits. The checks use `amadeus_protocol` instead."""

import base64
from enum import IntEnum

PROTOCOL = "amadeus.extension-rpc/v0"

TTS_CONTRACT = "amadeus.voice.tts/v0"
ASR_CONTRACT = "amadeus.voice.asr/v0"
CONTEXT_CONTRACT = "amadeus.context.source/v0"
OBSERVER_CONTRACT = "amadeus.events.observer/v0"
KIND_OF_CONTRACT = {
    TTS_CONTRACT: "voice_backend",
    ASR_CONTRACT: "voice_backend",
    CONTEXT_CONTRACT: "context_source",
    OBSERVER_CONTRACT: "observer",
}

NOTIFY_METHOD = "host.presentation.notify"
NOTIFY_GRANT = "presentation:notify"

MAX_LINE_BYTES = 8 * 1024 * 1024  # the newline counts
MAX_CHUNK_BYTES = 1024 * 1024
MIN_RATE, MAX_RATE = 8000, 48000
ASR_RATE = 16000
MAX_SEGMENT_BYTES = 120 * ASR_RATE * 2
MAX_REQUESTS = 16
MAX_SYNTHESES = 2
MAX_CORRELATION_ID = 128
MAX_TEXT = 2000
MAX_HOTWORDS = 1000
MAX_DETAIL = 240
MAX_FACT = 500
MAX_REF = 200
MAX_ITEMS = 16
MAX_PAGE = 100


class ErrorCode(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    NOT_READY = -32002
    CANCELLED = -32003
    RATE_LIMITED = -32005
    CONTRIBUTION_ERROR = -32010


def is_request_id(value: object) -> bool:
    return type(value) in (str, int, float)


def encode_pcm(pcm: bytes) -> str:
    return base64.b64encode(pcm).decode("ascii")


def decode_pcm(text: str, limit: int) -> bytes:
    """The samples in `text`. Raises ValueError, with the rest of a sentence about the field, if they are invalid."""
    try:
        pcm = base64.b64decode(text, validate=True)
        if len(text) != (len(pcm) + 2) // 3 * 4:
            raise ValueError("excess padding")
    except ValueError:
        raise ValueError("should be standard, padded Base64 without white space") from None
    if len(pcm) % 2:
        raise ValueError(f"should hold whole 16-bit samples, not {len(pcm):,} bytes")
    if len(pcm) > limit:
        raise ValueError(f"should hold at most {limit:,} bytes, not {len(pcm):,}")
    return pcm


def duration_ms(pcm_bytes: int, sample_rate: int) -> float:
    return pcm_bytes / 2 / sample_rate * 1000
