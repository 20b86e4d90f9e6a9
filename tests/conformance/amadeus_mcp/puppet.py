"""A sound MCP server in small functions, for faults to patch. It needs only the standard library."""

import json
import os
import sys

SHOUT = {
    "name": "shout",
    "description": "Repeat a text in capitals.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    "outputSchema": {"type": "object", "properties": {"loud": {"type": "string"}}, "required": ["loud"]},
}
WHERE = {"name": "where", "description": "Tell how it was started.", "inputSchema": {"type": "object"}}


class Refusal(Exception):
    pass


def start():
    pass


def initialize(params):
    info = {"name": "puppet", "version": "1"}
    return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}


def ping(params):
    return {}


def tools():
    return [SHOUT, WHERE]


def list_tools(params):
    """One tool on the first page, and the rest after an empty cursor."""
    return {"tools": tools()[1:]} if "cursor" in params else {"tools": tools()[:1], "nextCursor": ""}


def call_tool(params):
    if params["name"] == "where":
        found = {"cwd": os.getcwd(), "env": {**os.environ, "TOKEN": None}, "argv": sys.argv[2:], "pid": os.getpid()}
        return {"content": [], "structuredContent": found}
    return shout(params["arguments"]) if params["name"] == "shout" else unknown_tool()


def shout(arguments):
    if "text" not in arguments:
        return missing_argument()
    loud = arguments["text"].upper()
    return {"content": [{"type": "text", "text": loud}], "structuredContent": {"loud": loud}}


def missing_argument():
    return {"content": [{"type": "text", "text": "Give a text."}], "isError": True}


def unknown_tool():
    raise Refusal(-32602)


def unknown_method(params):
    raise Refusal(-32601)


def on_notification(message):
    pass


def on_request(message):
    methods = {"initialize": initialize, "ping": ping, "tools/list": list_tools, "tools/call": call_tool}
    try:
        reply = {"result": methods.get(message["method"], unknown_method)(message.get("params", {}))}
    except Refusal as refusal:
        reply = {"error": {"code": refusal.args[0], "message": "Refused"}}
    send({"jsonrpc": "2.0", "id": message["id"], **reply})


def send(message):
    print(json.dumps(message), flush=True)


def stop():
    pass


def main():
    start()
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if "method" in message:
            (on_request if "id" in message else on_notification)(message)
    stop()
