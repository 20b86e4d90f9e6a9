"""Faulty MCP servers, at least one for each requirement, and odd ones that are sound. The puppet's process loads it."""

import json
import os
import sys
import time
from pathlib import Path

from tests.conformance.amadeus_mcp import puppet
from tests.conformance.faults import Fault, Patch, before, instead, returns, skips, takes

SHORT_WAITS = ["--amadeus-mcp-timeout=12"]


def fail(*arguments):
    raise RuntimeError("oops")


def fail_to_log_in():
    raise RuntimeError(f"cannot log in with {os.environ['TOKEN']}")


def greets(**members):
    return [returns(puppet, "initialize", lambda result: result | members)]


def lists(**members):
    return [returns(puppet, "tools", lambda tools: [tools[0], tools[1] | members])]


def takes_schema(**keywords):
    return lists(inputSchema={"type": "object", **keywords})


def shouts(**members):
    return [returns(puppet, "shout", lambda result: result if result.get("isError") else result | members)]


def at(name, action):
    return [before(puppet, name, lambda *arguments: action())]


def take_a_lock():
    Path(os.environ["DATA"], "lock").touch(exist_ok=False)


def start_a_helper():
    import subprocess

    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"], **quiet)


def log(name):
    print("starting with", os.environ.get(name), file=sys.stderr)


def echo_version(original, params):
    return original(params) | {"protocolVersion": params["protocolVersion"]}


def ping_first(original, params):
    puppet.send({"jsonrpc": "2.0", "id": "mine", "method": "ping"})
    assert json.loads(sys.stdin.buffer.readline()) == {"jsonrpc": "2.0", "id": "mine", "result": {}}
    return original(params)


STRAY = {"jsonrpc": "2.0", "id": None, "error": {"code": -32601, "message": "Unknown"}}
LOG = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "hello"}}

FAULTS = [
    Fault("MCPS-01", "crashes", "RuntimeError: cannot log in with ***", [before(puppet, "start", fail_to_log_in)]),
    Fault("MCPS-01", "dies-after-the-handshake", "after the handshake", [before(puppet, "on_notification", fail)]),
    Fault("MCPS-01", "refuses", "error -32601", [instead(puppet, "initialize", puppet.unknown_method)]),
    Fault("MCPS-01", "silent", "flushes stdout", [skips(puppet, "send")], ["--amadeus-mcp-timeout=0.5"]),
    Fault("MCPS-02", "no-version", "`serverInfo.version`", greets(serverInfo={"name": "puppet"})),
    Fault("MCPS-02", "flag-for-a-capability", "`capabilities.tools`", greets(capabilities={"tools": True})),
    Fault("MCPS-03", "own-version", "'1.0'", greets(protocolVersion="1.0")),
    Fault("MCPS-04", "echoes", "does not exist", [Patch(puppet, "initialize", echo_version)]),
    Fault("MCPS-05", "stale-lock", "FileExistsError", at("start", take_a_lock)),
    Fault("MCPS-06", "banner", "print anything else to stderr", at("start", lambda: print("Listening"))),
    Fault("MCPS-06", "buffered-goodbye", "is not one JSON value", at("stop", lambda: print("Bye"))),
    Fault("MCPS-07", "answers-a-notification", "without an id", at("on_notification", lambda: puppet.send(STRAY))),
    Fault("MCPS-07", "id-as-text", "Keep its type", [takes(puppet, "send", lambda it: it | {"id": str(it["id"])})]),
    Fault("MCPS-08", "no-ping", "error -32601", [instead(puppet, "ping", puppet.unknown_method)]),
    Fault("MCPS-08", "pong", "not an object", [skips(puppet, "ping", "pong")]),
    Fault("MCPS-09", "crashes", "RuntimeError", [instead(puppet, "unknown_method", fail)]),
    Fault("MCPS-09", "accepts", "got a result", [skips(puppet, "unknown_method", {})]),
    Fault("MCPS-10", "undeclared", "will not ask for them", greets(capabilities={})),
    Fault(
        "MCPS-10", "endless", "repeats the cursor", [returns(puppet, "list_tools", lambda it: it | {"nextCursor": ""})]
    ),
    Fault("MCPS-10", "crashes", "RuntimeError", [instead(puppet, "tools", fail)]),
    Fault("MCPS-11", "empty", "offers no tool", [skips(puppet, "tools", [])]),
    Fault("MCPS-12", "twins", "2 tools are named", lists(name="shout")),
    Fault("MCPS-12", "description-in-lines", "is not a string", lists(description=["a", "b"])),
    Fault("MCPS-13", "no-schema", "is missing", lists(inputSchema=None)),
    Fault("MCPS-13", "python-type", "$.properties.a.type", takes_schema(properties={"a": {"type": "str"}})),
    Fault("MCPS-13", "dead-reference", "#/$defs/A", takes_schema(properties={"a": {"$ref": "#/$defs/A"}})),
    Fault("MCPS-14", "space", "'where am I'", lists(name="where am I")),
    Fault("MCPS-15", "blank", "'where'", lists(description=" ")),
    Fault("MCPS-16", "bare-text", "no array `content`", shouts(content="HI")),
    Fault("MCPS-16", "tool-error", "reported an error", shouts(isError=True)),
    Fault("MCPS-17", "misfit", "not of type 'string'", shouts(structuredContent={"loud": 1})),
    Fault("MCPS-18", "runs-anything", "succeeded", [skips(puppet, "unknown_tool", {"content": []})]),
    Fault("MCPS-19", "crashes", "RuntimeError", [instead(puppet, "missing_argument", fail)]),
    Fault("MCPS-20", "in-a-result", "`token`", shouts(_meta={"header": f"Bearer {os.environ.get('TOKEN')}"})),
    Fault("MCPS-21", "logs-it", "`token`", at("start", lambda: log("TOKEN"))),
    Fault("MCPS-21", "logs-an-optional-one", "`spare`", at("start", lambda: log("SPARE"))),
    Fault("MCPS-22", "stays", "still running", at("stop", lambda: time.sleep(60)), SHORT_WAITS),
    Fault("MCPS-22", "crashes", "status 1", [before(puppet, "stop", fail)]),
    Fault("MCPS-23", "orphan", "it left", at("start", start_a_helper), SHORT_WAITS),
    Fault("MCPS-24", "cache", "`cache.db`", at("start", lambda: Path(sys.argv[2], "cache.db").touch())),
]

ODD_SCHEMA = {
    "$defs": {"Word": {"type": "string", "pattern": r"^\p{L}+$"}},
    "properties": {
        "$ref": {"$ref": "#/$defs/Word"},
        "pair": {"type": "array", "items": [{"type": "string"}, {"type": "integer"}]},
        "anything": True,
        "link": {"default": {"$ref": "#/nowhere"}},
    },
}
ODDITIES = [
    *takes_schema(**ODD_SCHEMA),
    *at("on_request", lambda: puppet.send(LOG)),
    *at("start", lambda: print("Listening", file=sys.stderr)),
    *greets(protocolVersion="2024-11-05", instructions="Shout."),
    Patch(puppet, "call_tool", ping_first),
    instead(puppet, "missing_argument", puppet.unknown_tool),
]
