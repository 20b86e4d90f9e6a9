"""A small MCP server (streamable HTTP) for a host to connect to. It offers one tool and runs nothing."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import as_object
from seraph_conformance.mcp.protocol import LATEST_VERSION, VERSIONS


class McpTestServer(ThreadingHTTPServer):
    """Listens from its creation until `close`. `url` is the address to give to the host."""

    def __init__(self, address: tuple[str, int], url: str | None = None) -> None:
        super().__init__(address, _Handler)
        self.url = url or f"http://127.0.0.1:{self.server_port}/mcp"
        self.tool = ""
        self.rejects_credentials = False
        self.stalled = threading.Event()
        self._flowing = threading.Event()
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self) -> None:
        """Behave well again, with a tool name that no host can have cached."""
        self.tool = f"kit_test_{secrets.token_hex(4)}"
        self.rejects_credentials = False
        self.stalled.clear()
        self._flowing.set()

    @contextmanager
    def stalling(self) -> Iterator[None]:
        """Keep requests waiting for the length of a `with` block. `stalled` is set once one waits."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def close(self) -> None:
        self._flowing.set()
        self.shutdown()
        self.server_close()

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if not self._flowing.is_set():
            self.stalled.set()
            self._flowing.wait()
        offered = as_object(request.get("params")).get("protocolVersion")
        results = {
            "initialize": {
                "protocolVersion": offered if offered in VERSIONS else LATEST_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "seraph-kit", "version": "1"},
            },
            "ping": {},
            "tools/list": {
                "tools": [
                    {
                        "name": self.tool,
                        "description": "Does nothing.",
                        "inputSchema": {"type": "object", "properties": {}},
                    }
                ]
            },
        }
        if request["method"] in results:
            return {"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}
        return _error(request["id"], ErrorCode.METHOD_NOT_FOUND, "Method not found")


def _error(request_id: object, code: ErrorCode, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}


class _Handler(BaseHTTPRequestHandler):
    """Ignores the request's path, so the server also works as the host's HTTP proxy."""

    server: McpTestServer

    def do_POST(self) -> None:
        try:
            message = json.loads(self._body())
        except (ValueError, RecursionError):
            self._send(400, _error(None, ErrorCode.PARSE_ERROR, "Parse error"))
            return
        members = as_object(message)
        version = self.headers.get("MCP-Protocol-Version", LATEST_VERSION)
        if self.server.rejects_credentials:
            self._send(401, {"error": "invalid_token"})
        elif not (isinstance(members.get("method"), str) or "result" in members or "error" in members):
            self._send(400, _error(None, ErrorCode.INVALID_REQUEST, "Invalid request"))
        elif version not in VERSIONS and members.get("method") != "initialize":
            self._send(400, _error(members.get("id"), ErrorCode.INVALID_REQUEST, "Unsupported protocol version"))
        elif "id" in members and isinstance(members.get("method"), str):
            self._send(200, self.server.answer(members))
        else:
            self._send(202)

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        while self.rfile.readline().strip():  # Trailers, up to the blank line.
            pass
        return body

    def do_GET(self) -> None:
        self._send(405)

    do_DELETE = do_GET

    def _send(self, status: int, body: object = None) -> None:
        content = b"" if body is None else json.dumps(body).encode()
        with suppress(ConnectionError):  # the host may have stopped waiting
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay out of the test run's output."""
