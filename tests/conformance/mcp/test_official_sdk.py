"""Our client against the official SDK's server, and its client against our test server."""

import asyncio
from contextlib import closing

import pytest

from seraph_conformance.mcp.client import McpClient
from seraph_conformance.mcp.http import HttpTransport
from seraph_conformance.mcp.protocol import ErrorResponse
from seraph_conformance.mcp.server import McpTestServer


@pytest.fixture(scope="module")
def sdk():
    return pytest.importorskip("mcp", reason="the official MCP SDK needs Python 3.11")


def test_our_client_lists_calls_and_answers_a_ping(sdk_url):
    with closing(HttpTransport(sdk_url, {}, direct=True)) as transport:
        client = McpClient(transport, 30)
        client.initialize()
        assert [tool["name"] for tool in client.tools()] == ["add"]
        assert client.call_tool("add", {"a": 2, "b": 3})["structuredContent"] == {"total": 5}
        with pytest.raises(ErrorResponse) as refusal:
            client.request("no/such")
    assert refusal.value.code == -32601


def test_its_client_lists_the_tool_of_our_server(sdk):
    async def list_tools(url):
        async with sdk.Client(url) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    with closing(McpTestServer(("127.0.0.1", 0))) as server:
        assert asyncio.run(list_tools(server.url)) == [server.tool]
