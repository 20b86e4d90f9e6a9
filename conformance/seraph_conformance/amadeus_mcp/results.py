"""The result of a call to a tool."""

from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_protocol.wire import as_array, as_object
from seraph_conformance.mcp.client import Json

# The members that each type of content must have, all strings. An embedded resource is judged apart.
_CONTENT_TYPES = {
    "text": ("text",),
    "image": ("data", "mimeType"),
    "audio": ("data", "mimeType"),
    "resource_link": ("uri", "name"),
    "resource": (),
}


@dataclass(frozen=True)
class ToolResult:
    content: list[Json]
    structured: Any
    """Its `structuredContent`, or None."""
    is_error: bool

    @classmethod
    def of(cls, result: Json) -> "ToolResult":
        content = [as_object(part) for part in as_array(result.get("content"))]
        return cls(content, result.get("structuredContent"), result.get("isError") is True)

    @property
    def text(self) -> str:
        """Its text parts, one after the other on lines of their own."""
        return "\n".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")


def result_error(result: Json) -> str | None:
    """What is malformed in the result of `tools/call`, as words that complete "The result ..."."""
    if not isinstance(result.get("content"), list):
        return 'has no array `content`, such as `[{"type": "text", "text": "..."}]`'
    if not isinstance(result.get("isError"), bool | None):
        return "has an `isError` that is not true or false"
    if not isinstance(result.get("structuredContent"), dict | None):
        return "has a `structuredContent` that is not an object"
    return next(filter(None, map(_content_error, result["content"])), None)


def _content_error(part: Any) -> str | None:
    kind = as_object(part).get("type")
    if not isinstance(kind, str) or kind not in _CONTENT_TYPES:
        return f"has content whose `type` is not one of {', '.join(_CONTENT_TYPES)}"
    if missing := [key for key in _CONTENT_TYPES[kind] if not isinstance(part.get(key), str)]:
        return f"has {kind} content without a string `{missing[0]}`"
    strings = {key for key, value in as_object(part.get("resource")).items() if isinstance(value, str)}
    if kind == "resource" and not ("uri" in strings and strings & {"text", "blob"}):
        return "has a `resource` without a `uri`, or with neither `text` nor `blob`"
    return None
