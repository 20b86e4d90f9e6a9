"""JSON-RPC 2.0, one message a line: pure functions between bytes and messages."""

import json
from dataclasses import dataclass
from enum import Enum
from typing import Any, NoReturn

from seraph_conformance.amadeus_protocol.constants import MAX_LINE_BYTES

RequestId = str | int | float


@dataclass(frozen=True)
class Request:
    id: RequestId | None
    method: str
    params: Any = None


@dataclass(frozen=True)
class Notification:
    method: str
    params: Any = None


@dataclass(frozen=True)
class Response:
    """An answer. `error` is None for a success, and otherwise the error object as it was sent."""

    id: RequestId | None
    result: Any = None
    error: dict[str, Any] | None = None

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def code(self) -> int | None:
        code = (self.error or {}).get("code")
        return code if isinstance(code, int) else None


Message = Request | Notification | Response


class LineError(Enum):
    """The ways in which a line can be malformed."""

    FRAMING = "framing"  # not one UTF-8 JSON-RPC 2.0 object and a newline
    SIZE = "size"
    RESPONSE = "response"  # a response with the wrong members


@dataclass(frozen=True)
class Line:
    """One line: its bytes, what is wrong with it, and the message, if one can be made out despite that."""

    raw: bytes
    message: Message | None
    errors: tuple[tuple[LineError, str], ...] = ()


def as_object(value: object) -> dict[str, Any]:
    """`value` if it is a JSON object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def as_array(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def is_request_id(value: object) -> bool:
    return type(value) in (str, int, float)


def encode(message: Message) -> bytes:
    """The line that carries `message`. Params of None are left out."""
    members: dict[str, Any] = {"jsonrpc": "2.0"}
    if not isinstance(message, Notification):
        members["id"] = message.id
    if isinstance(message, Response):
        members.update({"result": message.result} if message.ok else {"error": message.error})
    else:
        members["method"] = message.method
        if message.params is not None:
            members["params"] = message.params
    # A lone surrogate has no UTF-8 form; `backslashreplace` happens to write its JSON escape.
    text = json.dumps(members, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace") + b"\n"


def parse_line(raw: bytes) -> Line:
    """Read one line, newline included. Never raises, whatever the bytes."""
    errors: list[tuple[LineError, str]] = []
    if len(raw) > MAX_LINE_BYTES:
        errors.append((LineError.SIZE, f"is longer than {MAX_LINE_BYTES:,} bytes"))
    elif not raw.endswith(b"\n"):
        errors.append((LineError.FRAMING, "does not end in a newline"))
    try:
        value = _strict_json(raw)
    except ValueError as error:
        if not errors:
            errors.append((LineError.FRAMING, str(error)))
        value = _salvage(raw)
        if value is None:
            return Line(raw, None, tuple(errors))
    message = _message(value, errors)
    return Line(raw, message, tuple(errors))


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"holds {name}, which is not JSON")


def _strict_json(raw: bytes) -> dict[str, Any]:
    try:
        value = json.loads(raw.decode("utf-8"), parse_constant=_refuse_constant)
    except UnicodeDecodeError:
        raise ValueError("is not UTF-8") from None
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("is not one JSON value" if raw.strip() else "is blank") from None
    if not isinstance(value, dict):
        raise ValueError("is JSON, but not an object")
    return value


def _salvage(raw: bytes) -> Any:
    """The first object on a malformed line, so that stray output does not also look like a missing answer."""
    text = raw.decode("utf-8", "replace")
    try:
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None


def _message(value: dict[str, Any], errors: list[tuple[LineError, str]]) -> Message | None:
    versioned = value.get("jsonrpc") == "2.0"
    if not versioned:
        errors.append((LineError.FRAMING, 'lacks "jsonrpc": "2.0"'))
    request_id, method = value.get("id"), value.get("method")
    if request_id is not None and not is_request_id(request_id):
        errors.append((LineError.FRAMING, "has an id that is neither a string nor a number"))
    elif isinstance(method, str):
        params = value.get("params")
        return Request(request_id, method, params) if "id" in value else Notification(method, params)
    elif "result" in value or "error" in value or (versioned and "id" in value and method is None):
        return _response(value, errors)
    elif versioned:
        errors.append((LineError.FRAMING, "is not a request, a notification or a response"))
    return None


def _response(value: dict[str, Any], errors: list[tuple[LineError, str]]) -> Response:
    error = value.get("error")
    if ("result" in value) == ("error" in value):
        errors.append((LineError.RESPONSE, "must have exactly one of `result` and `error`"))
    elif "error" in value and not (
        isinstance(error, dict) and type(error.get("code")) is int and isinstance(error.get("message"), str)
    ):
        errors.append((LineError.RESPONSE, "needs an `error` with an integer `code` and a string `message`"))
    if error is None and ("result" in value or "error" not in value):
        return Response(value.get("id"), value.get("result"))
    return Response(value.get("id"), error=error if isinstance(error, dict) else {"message": error})
