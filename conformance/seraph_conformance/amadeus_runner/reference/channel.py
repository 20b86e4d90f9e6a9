"""The Runner's end of stdio. It is kept away from the package's code, and secrets are kept out of what it writes."""

import io
import json
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

from .protocol import MAX_DETAIL, MAX_LINE_BYTES


class Channel:
    """Takes over the process's stdio: from now on descriptor 1 is stderr, and descriptor 0 is empty."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        self._secrets: list[str] = []
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = _RedactedLog(self, sys.stderr)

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


class _RedactedLog(io.TextIOWrapper):
    def __init__(self, channel: Channel, stream: TextIO) -> None:
        super().__init__(stream.buffer, encoding="utf-8", errors="backslashreplace", write_through=True)
        self._channel = channel

    def write(self, text: str) -> int:
        super().write(self._channel.redact(text))
        self.flush()
        return len(text)
