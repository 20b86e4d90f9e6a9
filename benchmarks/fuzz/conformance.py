"""A target for what the conformance kit reads from others. An input's first byte says what the rest is."""

import tempfile
from contextlib import closing, suppress
from pathlib import Path

import httpx

from benchmarks.fuzz.packages import ROOT
from seraph_conformance.compare import UnreadableReport, read_report
from seraph_conformance.core.reports.comparison import Comparison, Run, render
from seraph_conformance.mcp.client import McpClient
from seraph_conformance.mcp.http import HttpTransport
from seraph_conformance.mcp.protocol import McpError

SCRATCH = tempfile.TemporaryDirectory()
REPORT = ROOT / "tests/released/stored/report.json"
ANSWERS = (
    b'{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}}',
    b'{"jsonrpc":"2.0","method":"notifications/message","params":{}}',
    b'{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"a","inputSchema":{}}],"nextCursor":"b"}}',
    b'{"jsonrpc":"2.0","id":3,"result":{"tools":[]}}',
    b'{"jsonrpc":"2.0","id":4,"error":{"code":-32602,"message":"no","data":1}}',
)


def _mcp(content, media_type):
    """A server's answers, between NULs. They end in a result or an `McpError`. No socket is opened."""
    answers = iter(content.split(b"\0"))

    def answer(_):
        return httpx.Response(200, headers={"Content-Type": media_type}, content=next(answers, b""))

    with closing(HttpTransport("http://127.0.0.1/", {}, direct=True)) as transport, suppress(McpError):
        transport._client = httpx.Client(transport=httpx.MockTransport(answer), trust_env=False)
        client = McpClient(transport, 10)
        client.initialize()
        assert all(isinstance(tool["name"], str) for tool in client.tools())
        assert isinstance(client.call_tool("a", {}), dict)


def _report(content):
    """A report is refused, or it can be shown in each format, and is no worse than itself."""
    path = Path(SCRATCH.name, "report.json")
    path.write_bytes(content)
    with suppress(UnreadableReport):
        run = Run("new", read_report(path))
        assert not Comparison([run, run]).is_worse
        comparison = Comparison([Run("old", read_report(REPORT)), run])
        assert render(comparison, ("text", "markdown", "html")[len(content) % 3], everything=True).encode()


def messages(data):
    kind = data[0] % 3 if data else 0
    if kind == 2:
        _report(data[1:])
    else:
        _mcp(data[1:], ("application/json", "text/event-stream")[kind])


def messages_seeds():
    events = [b"event: message\r\ndata: " + answer + b"\r\n\r\n" for answer in ANSWERS]
    events[0] = b'data: {"jsonrpc":"2.0","id":"p","method":"ping"}\n\n' + events[0] + b"\0"
    return [b"\0" + b"\0".join(ANSWERS), b"\1" + b"\0".join(events), b"\2" + b" ".join(REPORT.read_bytes().split())]
