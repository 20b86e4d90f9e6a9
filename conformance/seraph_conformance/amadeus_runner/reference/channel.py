"""The Runner's end of stdio. Secrets are kept out of the errors that it writes."""

import json
import os
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from .protocol import MAX_DETAIL, MAX_LINE_BYTES


class Channel:
    """Takes over the process's stdio: from now on `print` goes to stderr, and descriptor 0 is empty.

    As on the Amadeus SDK, descriptor 1 stays the wire and the package's own log is not masked. To shield either would
    hide a bug that shows on a real Host.
    """

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        self._secrets: list[str] = []
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        sys.stdout = sys.stderr

    def lines(self) -> Iterator[bytes]:
        """The Host's lines. One that is over the limit is skipped, and stands as an empty one."""
        while line := self._input.readline(MAX_LINE_BYTES + 1):
            too_long = len(line) > MAX_LINE_BYTES
            while too_long and line and not line.endswith(b"\n"):
                line = self._input.readline(MAX_LINE_BYTES)
            yield b"" if too_long else line

    def send(self, **members: Any) -> None:
        line = json.dumps({"jsonrpc": "2.0", **members}, allow_nan=False).encode("ascii") + b"\n"
        if len(line) > MAX_LINE_BYTES:
            raise ValueError("the message does not fit on a line")
        # If the Host has gone, the end of stdin follows and ends the process.
        with self._writing, suppress(OSError):
            self._output.write(line)
            self._output.flush()

    def refuse(self, request_id: Any, code: int, message: str, **data: Any) -> None:
        error = {"code": code, "message": self.detail(message)}
        self.send(id=request_id, error={**error, "data": data} if data else error)

    def seal(self) -> None:
        """Let a line that is being written finish, and allow no other: the process is about to end."""
        self._writing.acquire(timeout=1)

    def conceal(self, secrets: Iterable[object]) -> None:
        known = {*self._secrets, *(secret for secret in secrets if isinstance(secret, str) and secret)}
        self._secrets = sorted(known, key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def detail(self, text: str) -> str:
        """`text` made fit for an error or a health report."""
        return self.redact(text)[:MAX_DETAIL]

    def log(self, error: BaseException) -> None:
        """Write the traceback to stderr, from the package's first frame on."""
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
            frames = frames.tb_next
        lines = traceback.format_exception(type(error), error, frames or error.__traceback__)
        sys.stderr.write(self.redact("".join(lines)))
