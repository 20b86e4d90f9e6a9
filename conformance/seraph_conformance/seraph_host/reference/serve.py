"""Serving an ASGI application: in a thread for tests, or in the foreground from the command line."""

import argparse
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from seraph_conformance.seraph_host.reference.api.app import create_app
from seraph_conformance.seraph_host.reference.errors import WorkspaceError

LOOPBACK = "127.0.0.1"


class _Server(uvicorn.Server):
    """Uvicorn's server, with a start that can be waited for."""

    def __init__(self, app: ASGIApp) -> None:
        # No log_config: the logging of the process that embeds the server is not ours to change.
        super().__init__(uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5))
        self.has_started: Future[bool] = Future()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.has_started.set_result(self.started)

    def run_on(self, listener: socket.socket) -> None:
        try:
            self.run([listener])
        finally:
            if not self.has_started.done():
                self.has_started.set_result(False)


@contextmanager
def running(app: ASGIApp) -> Iterator[str]:
    """Serve `app` on a free loopback port, in a thread, and yield its URL."""
    server = _Server(app)
    with _listen(LOOPBACK, 0) as listener:
        url = _url(listener)
        thread = threading.Thread(target=server.run_on, args=(listener,), name=f"server at {url}", daemon=True)
        thread.start()
        try:
            if not server.has_started.result():
                raise RuntimeError("the application failed to start")
            yield url
        finally:
            server.should_exit = True
            thread.join()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance serve", description="Run the reference Seraph host until interrupted."
    )
    parser.add_argument("--workspace", type=Path, required=True, metavar="DIR", help="where it keeps its state")
    parser.add_argument("--port", type=int, default=8004, metavar="N", help="0 picks a free one (default: %(default)s)")
    parser.add_argument(
        "--host",
        default=LOOPBACK,
        metavar="ADDRESS",
        help="address to listen on; there is no authentication (default: %(default)s)",
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="answer to this name too, besides localhost, IP addresses and --host; may be repeated",
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="take requests with this Origin header, such as http://localhost:3001; may be repeated",
    )
    options = parser.parse_args(argv)
    try:
        names = [options.host, *options.allow_host]
        app = create_app(options.workspace, allowed_hosts=names, allowed_origins=options.allow_origin)
        listener = _listen(options.host, options.port)
    except WorkspaceError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except (OSError, OverflowError) as error:
        print(f"error: cannot listen on {options.host} port {options.port}: {error}", file=sys.stderr)
        return 1
    with listener, suppress(KeyboardInterrupt):
        print(f"Reference Seraph host at {_url(listener)} (workspace: {options.workspace})", flush=True)
        _Server(app).run_on(listener)
    return 0


def _listen(address: str, port: int) -> socket.socket:
    listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    # Accepted connections inherit this. Without it, each response waits 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


if __name__ == "__main__":
    sys.exit(main())
