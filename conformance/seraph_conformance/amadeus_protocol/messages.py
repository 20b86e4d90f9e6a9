"""The params and results of the Runner protocol. Types are exact, and unknown members are allowed."""

import base64
import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from seraph_conformance.amadeus_protocol import constants

_RFC_3339 = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt ]([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)", re.ASCII
)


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


def _time(text: str) -> str:
    match = _RFC_3339.fullmatch(text)
    if match is None:
        raise ValueError("should be an RFC 3339 time with its offset, such as 2026-09-21T10:12:00Z")
    date.fromisoformat(match[1])
    return text


def _audio(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        decode_pcm(text, limit)
        return text

    return AfterValidator(check)


Time = Annotated[str, AfterValidator(_time), Field(json_schema_extra={"format": "date-time"})]
Deadline = Annotated[int | None, Field(gt=0, description="Milliseconds from now after which the Host cancels.")]
Kind = Annotated[str, Field(description="The contribution's kind, such as voice_backend.")]
ContributionId = Annotated[str, Field(description="The contribution's id in the manifest.")]
Language = Annotated[str, Field(description="A language tag.")]
Opaque = Annotated[str, Field(description="An opaque reference made by the Host.")]
Config = Annotated[dict[str, Any], Field(description="Every value that is not secret, defaults included, by key.")]
Secrets = Annotated[dict[str, str], Field(description="Every secret value, by key.")]
Grants = Annotated[list[str], Field(description="The capabilities in effect.")]


class WireModel(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)

    def to_wire(self) -> dict[str, Any]:
        """The JSON value, without the optional members that are unset."""
        return self.model_dump(exclude_none=True)


def schema_errors(model: type[WireModel], value: object) -> list[tuple[tuple[int | str, ...], str]]:
    """Where `value` departs from `model`, each as a route and a sentence. The value itself is not quoted."""
    try:
        model.model_validate(value)
    except ValidationError as error:
        return [(each["loc"], _sentence(each["loc"], each["type"], each["msg"])) for each in error.errors()]
    return []


def _sentence(route: tuple[int | str, ...], kind: str, text: str) -> str:
    place = f"`{'.'.join(map(str, route))}`" if route else "the value"
    reworded = {"missing": "is missing", "model_type": "should be an object"}
    return f"{place} {reworded.get(kind) or re.sub(r'^(Input|String|List|Value error,) | after validation', '', text)}"


class Software(WireModel):
    """A program and its version."""

    name: str = Field(description="The program's name.")
    version: str = Field(description="Its version.")


class HostInfo(Software):
    """The Host."""

    host_api: str = Field(description="The Host API version, 0.1.")


class PackageInfo(WireModel):
    """The package, as its manifest names it."""

    id: str = Field(description="The package id.")
    version: str = Field(description="The package version.")


class ActivationInfo(WireModel):
    """One life of the package's Runner."""

    id: Opaque
    generation: int = Field(ge=1, description="1 for the first Activation.")


class Paths(WireModel):
    """The folders that the Runner may use."""

    package: str = Field(description="The installed package, to be treated as read-only.")
    data: str = Field(description="Persistent data; also the working directory.")
    cache: str = Field(description="Data that can be rebuilt.")
    temp: str = Field(description="Scratch space.")


class InitializeParams(WireModel):
    """Params of `initialize`, the Host's first request."""

    protocol: Literal["amadeus.extension-rpc/v0"] = Field(description="The wire protocol.")
    host: HostInfo = Field(description="The application that started the Runner.")
    package: PackageInfo = Field(description="The package.")
    activation: ActivationInfo = Field(description="This Activation.")
    config: Config
    secrets: Secrets
    grants: Grants
    paths: Paths = Field(description="The package's folders.")
    locale: Language


class Registration(WireModel):
    """A contribution that the Runner serves."""

    kind: Kind
    id: ContributionId
    contract: str = Field(description="The contract id, as in the manifest.")


class InitializeResult(WireModel):
    """Result of `initialize`."""

    sdk: Software = Field(description="What implements the Runner.")
    contributions: list[Registration] = Field(description="The manifest's contributions that need a Runner.")


class HealthReport(WireModel):
    """Params of `contribution.health`, a notification from the Runner."""

    kind: Kind
    id: ContributionId
    health: Literal["ready", "degraded", "error"] = Field(description="Whether the contribution can take work.")
    detail: str | None = Field(None, max_length=constants.MAX_DETAIL, description="What the user should know or fix.")


class CancelParams(WireModel):
    """Params of `$/cancel`, a notification from either side."""

    id: str | int = Field(description="The id of the request to stop.")


class ConfigChanged(WireModel):
    """Params of `config.changed`, a notification from the Host: everything, not a difference."""

    config: Config
    secrets: Secrets


class GrantsChanged(WireModel):
    """Params of `grants.changed`, a notification from the Host."""

    grants: Grants


class NotifyParams(WireModel):
    """Params of `host.presentation.notify`, the only request that a Runner sends."""

    fact: str = Field(max_length=constants.MAX_FACT, description="Plain text for the Host to present.")
    urgency: Literal["low", "normal", "high"] = Field(description="How soon the user should hear it.")
    source_ref: str | None = Field(None, max_length=constants.MAX_REF, description="What the fact is about.")


class NotifyResult(WireModel):
    """Result of `host.presentation.notify`."""

    disposition: Literal["queued", "suppressed", "rejected"] = Field(description="What the Host did with the fact.")
    reason: str | None = Field(None, description="Why.")


class ContributionErrorData(WireModel):
    """`data` of error -32010, a contribution's own failure."""

    retryable: bool = Field(description="Whether the same request may succeed later.")
    detail: str = Field(description="What went wrong.")


class SynthesizeParams(WireModel):
    """Params of `tts.synthesize`."""

    contribution_id: str | None = Field(None, description="The backend; needed when the Runner has several.")
    utterance_id: str = Field(min_length=1, max_length=constants.MAX_CORRELATION_ID, description="The Host's own id.")
    text: str = Field(min_length=1, max_length=constants.MAX_TEXT, description="Plain text to speak.")
    language: Language
    speed: float | None = Field(None, ge=0.5, le=2.0, description="A hint; 1.0 when absent.")
    deadline_ms: Deadline = None


class TtsChunk(WireModel):
    """Params of `tts.chunk`, a notification from the Runner that comes before its request's response."""

    request_id: str | int = Field(description="The id of the tts.synthesize request.")
    seq: int = Field(ge=0, description="0 for the first chunk of a request, then rising by 1.")
    sample_rate: int = Field(ge=constants.MIN_RATE, le=constants.MAX_RATE, description="In hertz; fixed for a request.")
    pcm_s16le: Annotated[str, _audio(constants.MAX_CHUNK_BYTES)] = Field(
        description="Base64 of mono, signed 16-bit little-endian samples; at most 1 MiB decoded."
    )

    @property
    def pcm(self) -> bytes:
        return decode_pcm(self.pcm_s16le, constants.MAX_CHUNK_BYTES)


class SynthesizeResult(WireModel):
    """Result of `tts.synthesize`."""

    chunks: int = Field(ge=0, description="How many chunks were sent.")
    duration_ms: float = Field(ge=0, description="The length of their audio.")


class TranscribeParams(WireModel):
    """Params of `asr.transcribe`."""

    segment_id: str = Field(min_length=1, max_length=constants.MAX_CORRELATION_ID, description="The Host's own id.")
    mode: Literal["final", "speculative"] = Field(description="Speculative only if the backend declares it.")
    sample_rate: Literal[16000] = Field(description="In hertz.")
    pcm_s16le: Annotated[str, _audio(constants.MAX_SEGMENT_BYTES)] = Field(
        description="Base64 of mono, signed 16-bit little-endian samples; at most 120 seconds."
    )
    hotwords: str | None = Field(None, max_length=constants.MAX_HOTWORDS, description="Comma-separated terms.")
    deadline_ms: Deadline = None


class TranscribeResult(WireModel):
    """Result of `asr.transcribe`."""

    text: str | None = Field(description="What was said, or null for no speech. A failure is an error instead.")


class QueryParams(WireModel):
    """Params of `context.query`."""

    turn_id: Opaque
    session_ref: Opaque
    language: Language
    user_text: str | None = Field(None, description="The user's turn; only with conversation.current:read.")
    budget_tokens: int = Field(ge=0, description="At most the manifest's max_tokens.")
    deadline_ms: int = Field(gt=0, description="At most the manifest's deadline_ms.")


class ContextItem(WireModel):
    """One piece of reference material."""

    text: str = Field(max_length=constants.MAX_TEXT, description="Plain text.")
    ref: str = Field(max_length=constants.MAX_REF, description="The source's own stable reference.")
    label: str | None = Field(None, max_length=80, description="A short name to show the user.")
    observed_at: Time | None = Field(None, description="When the fact was observed.")
    confidence: float | None = Field(None, ge=0, le=1, description="How sure the source is.")


class QueryResult(WireModel):
    """Result of `context.query`."""

    items: list[ContextItem] = Field(max_length=constants.MAX_ITEMS, description="Best first.")


class ListParams(WireModel):
    """Params of `memory.list`."""

    cursor: str | None = Field(None, description="The previous page's next_cursor.")
    limit: int = Field(ge=1, le=constants.MAX_PAGE, description="The most items to return.")


class MemoryItem(WireModel):
    """One stored memory."""

    ref: str = Field(description="The source's own stable reference.")
    text: str = Field(description="Plain text.")
    created_at: Time = Field(description="When it was formed.")
    updated_at: Time | None = Field(None, description="When it last changed.")


class ListResult(WireModel):
    """Result of `memory.list`."""

    items: list[MemoryItem] = Field(description="At most `limit` memories.")
    next_cursor: str | None = Field(None, description="Absent on the last page.")


class ForgetParams(WireModel):
    """Params of `memory.forget`."""

    refs: list[str] = Field(max_length=constants.MAX_PAGE, description="The memories to forget.")


class ForgetResult(WireModel):
    """Result of `memory.forget`."""

    forgotten: list[str] = Field(description="The refs that existed.")
    missing: list[str] = Field(description="The refs that did not.")


class ExportResult(WireModel):
    """Result of `memory.export`."""

    path: str = Field(description="A JSON file inside the data directory.")


WorkState = Literal["queued", "running", "needs_attention", "completed", "failed", "cancelled"]


class WorkItemUpdated(WireModel):
    """The event of topic `work.item.updated`."""

    work_item_ref: Opaque
    title: str = Field(max_length=200, description="The item's title.")
    state: WorkState = Field(description="Its new state.")
    project_title: str | None = Field(None, description="The project that it belongs to.")
    updated_at: Time = Field(description="When it changed.")


class TurnCompleted(WireModel):
    """The event of topic `conversation.turn.completed`."""

    session_ref: Opaque
    turn_id: Opaque
    user_text: str = Field(description="What the user said.")
    assistant_text: str = Field(description="What the assistant answered.")
    interrupted: bool = Field(description="Whether the answer was cut short.")
    language: Language
    completed_at: Time = Field(description="When the turn ended.")


class EventDelivery(WireModel):
    """Params of `events.deliver`, a notification from the Host."""

    topic: Literal["work.item.updated", "conversation.turn.completed"] = Field(description="The event's topic.")
    seq: int = Field(description="Rises by 1 for each topic within an Activation.")
    event: WorkItemUpdated | TurnCompleted = Field(description="The event.")
    dropped: int | None = Field(None, ge=0, description="Events lost since the last delivery.")


HOST_PARAMS: dict[str, type[WireModel]] = {
    "initialize": InitializeParams,
    "$/cancel": CancelParams,
    "config.changed": ConfigChanged,
    "grants.changed": GrantsChanged,
    "tts.synthesize": SynthesizeParams,
    "asr.transcribe": TranscribeParams,
    "context.query": QueryParams,
    "memory.list": ListParams,
    "memory.forget": ForgetParams,
    "events.deliver": EventDelivery,
}
RUNNER_PARAMS: dict[str, type[WireModel]] = {
    "contribution.health": HealthReport,
    "tts.chunk": TtsChunk,
    "host.presentation.notify": NotifyParams,
}
RESULTS: dict[str, type[WireModel]] = {
    "initialize": InitializeResult,
    "tts.synthesize": SynthesizeResult,
    "asr.transcribe": TranscribeResult,
    "context.query": QueryResult,
    "memory.list": ListResult,
    "memory.forget": ForgetResult,
    "memory.export": ExportResult,
    "host.presentation.notify": NotifyResult,
}
