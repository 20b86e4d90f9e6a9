"""The test server's answers to what a careful client would not send."""

from contextlib import closing

import httpx
import pytest

from seraph_conformance.mcp.protocol import LATEST_VERSION
from seraph_conformance.mcp.server import McpTestServer

PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'


@pytest.fixture(scope="module")
def post():
    with closing(McpTestServer(("127.0.0.1", 0))) as server, httpx.Client(trust_env=False) as client:
        yield lambda **request: client.post(server.url, **request)


def test_a_chunked_request_is_read_whole(post):
    assert post(content=iter([PING[:9], PING[9:]])).json() == {"jsonrpc": "2.0", "id": 1, "result": {}}


@pytest.mark.parametrize(("body", "code"), [(b"{", -32700), (b"\xff", -32700), (b"[]", -32600), (b'{"id": 1}', -32600)])
def test_bad_json_is_told_from_a_bad_request(post, body, code):
    reply = post(content=body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, code)


def test_an_unknown_version_is_refused_in_a_header_and_not_echoed_in_the_handshake(post):
    assert post(content=PING, headers={"MCP-Protocol-Version": "1999-01-01"}).status_code == 400
    for offered, agreed in [("1999-01-01", LATEST_VERSION), ("2025-03-26", "2025-03-26")]:
        reply = post(json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": offered}})
        assert reply.json()["result"]["protocolVersion"] == agreed
