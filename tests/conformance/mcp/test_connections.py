"""The MCP client against scripted servers on loopback."""

import asyncio
import json

import pytest
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from seraph_conformance.mcp import connections
from seraph_conformance.mcp.connections import McpConnections, McpEndpoint
from seraph_conformance.mcp.http import LARGEST_ANSWER
from seraph_conformance.seraph_host.reference.mcp_servers import address_error
from seraph_conformance.seraph_host.reference.serve import running

TOKEN = "canary-token"


def as_events(reply, newline):
    async def stream():
        notice = json.dumps({"jsonrpc": "2.0", "method": "notifications/message"})
        lines = [": hello", "", "id: 1", "data:", "", f"data: {notice}", "", "event: message"]
        lines += [f"data: {line}" for line in json.dumps(reply, indent=1).splitlines()]
        text = newline.join([*lines, "", ""])
        for start in range(0, len(text), 7):
            yield text[start : start + 7]
        await asyncio.Event().wait()  # A server may keep the stream open after its answer.

    return StreamingResponse(stream(), media_type="text/event-stream")


async def keep_alives():
    while True:
        yield ": still here\n\n"
        await asyncio.sleep(0.01)


STYLES = {
    "json": JSONResponse,
    "toolless": JSONResponse,
    "unknown-version": lambda reply: JSONResponse({**reply, "result": {"protocolVersion": "1999-01-01"}}),
    "sse": lambda reply: as_events(reply, "\n"),
    "sse-crlf": lambda reply: as_events(reply, "\r\n"),
    "html": lambda reply: Response(f"<p>{TOKEN}</p>", media_type="text/html"),
    "error": lambda reply: JSONResponse({"id": reply["id"], "error": {"code": -1, "message": TOKEN}}),
    "wrong-shape": lambda reply: JSONResponse({**reply, "result": []}),
    "huge": lambda reply: JSONResponse({**reply, "padding": "x" * LARGEST_ANSWER}),
    "redirect": lambda reply: Response(status_code=307, headers={"Location": "/json"}),
    "endless": lambda reply: StreamingResponse(keep_alives(), media_type="text/event-stream"),
}


@pytest.fixture(scope="module")
def url():
    app = FastAPI()

    @app.post("/{style}")
    async def answer(style: str, request: Request):
        message, headers = await request.json(), request.headers
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return Response(status_code=401)
        if message["method"] == "initialize":
            result = {"protocolVersion": "2025-03-26", "capabilities": {} if style == "toolless" else {"tools": {}}}
        elif (headers.get("Mcp-Session-Id"), headers.get("MCP-Protocol-Version")) != ("s1", "2025-03-26"):
            return Response(status_code=400)
        elif "id" not in message:
            return Response(status_code=202)
        elif "cursor" in message["params"]:
            result = {"tools": [{"name": "second"}]}
        else:
            result = {"tools": [{"name": "first"}], "nextCursor": ""}
        response = STYLES[style]({"jsonrpc": "2.0", "id": message["id"], "result": result})
        response.headers["Mcp-Session-Id"] = "s1"
        return response

    with running(app) as address:
        yield address


def connect(address, token=TOKEN):
    connections, endpoint = McpConnections(), McpEndpoint(address, (("Authorization", f"Bearer {token}"),))
    connections.connect(endpoint)
    return connections.last(endpoint)


@pytest.mark.parametrize("style", ["json", "sse", "sse-crlf"])
def test_lists_every_page_of_tools_within_one_session(url, style):
    connection = connect(f"{url}/{style}")
    assert (connection.status, connection.tools) == ("connected", ("first", "second"))


@pytest.mark.parametrize("style", ["html", "error", "wrong-shape", "huge", "redirect", "unknown-version"])
def test_a_bad_answer_is_an_error_that_quotes_nothing(url, style):
    connection = connect(f"{url}/{style}")
    assert connection.status == "error"
    assert TOKEN not in connection.message


def test_a_server_without_the_capability_is_not_asked_for_tools(url):
    connection = connect(f"{url}/toolless")
    assert (connection.status, connection.tools) == ("connected", ())


def test_a_stream_that_never_answers_meets_the_deadline(url, monkeypatch):
    monkeypatch.setattr(connections, "DEADLINE_SECONDS", 0.2)
    assert connect(f"{url}/endless").message == "The server did not answer within 0.2 seconds."


def test_a_rejected_token_is_told_from_a_failure(url):
    assert connect(f"{url}/json", "wrong").status == "auth_required"


@pytest.mark.parametrize("token", [f"{TOKEN}\nX: y", f"{TOKEN}é"])
def test_a_token_that_no_header_can_carry_is_not_quoted(url, token):
    connection = connect(f"{url}/json", token)
    assert connection.status == "error"
    assert TOKEN not in connection.message


def test_headers_take_variables_from_the_environment(url, monkeypatch):
    monkeypatch.delenv("KIT_TOKEN", raising=False)
    assert connect(f"{url}/json", "${KIT_TOKEN}").missing_variables == ("KIT_TOKEN",)
    monkeypatch.setenv("KIT_TOKEN", TOKEN)
    assert connect(f"{url}/json", "${KIT_TOKEN}").status == "connected"


@pytest.mark.parametrize(
    ("address", "error"),
    [
        ("http://127.0.0.1:9/mcp", None),
        ("http://[::1]/", None),
        ("http://localhost/", None),
        ("https://mcp.kit.invalid/", None),
        ("http://192.0.2.1/", "the address is in a private network"),
        ("http://kit.internal/", "the address is in a private network"),
        ("mcp.kit.invalid", "the address must be an http or https URL"),
        ("http://[", "the address must be an http or https URL"),
    ],
)
def test_addresses_are_judged_as_text(address, error):
    assert address_error(address) == error
