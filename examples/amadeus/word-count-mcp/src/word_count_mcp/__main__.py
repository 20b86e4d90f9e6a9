"""MCP over stdio: one JSON-RPC message on each line."""

import json
import math
import os
import sys
from typing import Any

PROTOCOL_VERSION = "2025-06-18"
WORDS_PER_MINUTE = int(os.environ.get("WORDS_PER_MINUTE", "200"))
TOOL = {
    "name": "count_words",
    "description": "Count the words of a text, and estimate how long it takes to read.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    "outputSchema": {
        "type": "object",
        "properties": {"words": {"type": "integer"}, "minutes": {"type": "integer"}},
        "required": ["words", "minutes"],
    },
}


def error(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def call_tool(params: Any) -> dict[str, Any]:
    match params:
        case {"name": "count_words", "arguments": {"text": str(text)}}:
            words = len(text.split())
            minutes = math.ceil(words / WORDS_PER_MINUTE)
            content = [{"type": "text", "text": f"{words} words, {minutes} min"}]
            return {"result": {"content": content, "structuredContent": {"words": words, "minutes": minutes}}}
    return error(-32602, "Call count_words with a text")


def answer(request: dict[str, Any]) -> dict[str, Any]:
    match request.get("method"):
        case "initialize":
            info = {"name": "word-count", "version": "1.0.0"}
            return {"result": {"protocolVersion": PROTOCOL_VERSION, "capabilities": {"tools": {}}, "serverInfo": info}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [TOOL]}}
        case "tools/call":
            return call_tool(request.get("params"))
    return error(-32601, "Method not found")


def send(request_id: object, reply: dict[str, Any]) -> None:
    print(json.dumps({"jsonrpc": "2.0", "id": request_id, **reply}), flush=True)


def main() -> None:
    # Bytes, so that UTF-8 is read whatever the console's code page is.
    for line in sys.stdin.buffer:
        try:
            message = json.loads(line)
        except ValueError:
            send(None, error(-32700, "Parse error"))
            continue
        if not isinstance(message, dict):
            send(None, error(-32600, "Invalid request"))
        elif "id" in message:  # a notification gets no answer
            send(message["id"], answer(message))


if __name__ == "__main__":
    main()
