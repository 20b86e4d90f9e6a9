"""A small MCP server (streamable HTTP) for a host to connect to. It offers one tool and runs nothing."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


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
        results = {
            "initialize": {
                "protocolVersion": (request.get("params") or {}).get("protocolVersion", "2025-03-26"),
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
        envelope = {"jsonrpc": "2.0", "id": request["id"]}
        if request.get("method") in results:
            return {**envelope, "result": results[request["method"]]}
        return {**envelope, "error": {"code": -32601, "message": "Method not found"}}


class _Handler(BaseHTTPRequestHandler):
    """Ignores the request's path, so the server also works as the host's HTTP proxy."""

    server: McpTestServer

    def do_POST(self) -> None:
        try:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            request = None
        if self.server.rejects_credentials:
            self._send(401, {"error": "invalid_token"})
        elif not isinstance(request, dict):
            self._send(400, {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Invalid request"}})
        elif "id" in request:
            self._send(200, self.server.answer(request))
        else:
            self._send(202)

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
