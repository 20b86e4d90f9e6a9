"""The names, limits and error codes of the Runner protocol."""

from enum import IntEnum

PROTOCOL = "amadeus.extension-rpc/v0"
HOST_API = "0.1"
SDK_NAME = "amadeus-extension-sdk"
SDK_MODULE = "amadeus_extension"  # what a Host launches
SDK_STAND_IN = "seraph_kit_handler_api"  # the folder in which `handler-api` puts a module of that name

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
USER_TEXT_GRANT = "conversation.current:read"
WORK_TOPIC = "work.item.updated"
TURN_TOPIC = "conversation.turn.completed"
GRANT_OF_TOPIC = {WORK_TOPIC: "events.work:read", TURN_TOPIC: "conversation.history:read"}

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
    INTERNAL_ERROR = -32603
    CAPABILITY_DENIED = -32001
    NOT_READY = -32002
    CANCELLED = -32003
    DEADLINE_EXCEEDED = -32004
    RATE_LIMITED = -32005
    EXTENSION_UNAVAILABLE = -32006
    CONTRIBUTION_ERROR = -32010
