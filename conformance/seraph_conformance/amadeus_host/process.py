"""An adapter for a Host in another process or language, which answers the adapter's methods as JSON-RPC on stdio."""

import base64
import dataclasses
import functools
import inspect
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import METHODS, HostAdapter, Limits, Refused
from seraph_conformance.amadeus_host.loading import typed_result
from seraph_conformance.amadeus_protocol.connection import Connection, NoAnswer, TranscriptEntry
from seraph_conformance.core import HarnessError
from seraph_conformance.core.processes import ProcessTree

REFUSED = -32000
"""The JSON-RPC error code that stands for `Refused`."""
_STDERR_SHOWN = 2000


class ProcessAdapter(HostAdapter):
    """Subclass this and set `command` and `claims`.

    Each adapter method becomes a request of the same name, with its arguments by name. Paths are strings, `audio` is
    Base64, and results are objects with the fields of their classes. `start` starts the process; after answering
    `stop`, it finds its stdin closed and must exit.
    """

    command: Sequence[str]
    _connection: Connection

    def __init__(self) -> None:
        if isinstance(getattr(self, "command", ""), str):
            raise TypeError(f'{type(self).__name__} needs its command as a list, such as ["node", "host.js"]')

    def start(self, workspace: Path, limits: Limits) -> Limits:
        try:
            process = ProcessTree(self.command, cwd=Path.cwd(), env=os.environ)
        except OSError as error:
            raise HarnessError(f"Cannot run {self.command[0]}: {error.strerror}.") from None
        self._stray_output: list[TranscriptEntry] = []
        self._connection = Connection(process, on_entry=self._note_stray_output)
        try:
            params = {"workspace": workspace, "limits": dataclasses.asdict(limits)}
            in_force: Limits = self._request("start", params, self.claims.patience)
        except BaseException:
            self._connection.close()
            raise
        return in_force

    def stop(self) -> None:
        self._request("stop", {})
        self._connection.close_input()
        # The tree is not killed when the Host exits by itself: that would hide any Runner that it left behind.
        if self._connection.process.wait(self.claims.patience) is None:
            self._connection.close()
            raise HarnessError("The Host's process answered `stop`, but did not exit when its stdin was closed.")

    def _note_stray_output(self, entry: TranscriptEntry) -> None:
        if entry.line.errors:
            self._stray_output.append(entry)

    def _request(self, method: str, params: dict[str, Any], seconds: float = threading.TIMEOUT_MAX) -> Any:
        """The suite limits the time of each call, so most need no limit here."""
        call = self._connection.request(method, {name: _to_json(value) for name, value in params.items()})
        try:
            response = self._connection.wait(call, seconds)
        except NoAnswer:
            raise self._failure(f"{self._connection.ended or 'did not answer in time'} during `{method}`") from None
        if response.error is not None:
            message = str(response.error.get("message"))
            if response.code == REFUSED:
                raise Refused(message)
            raise self._failure(f"answered `{method}` with error {response.code}: {message}")
        return typed_result(method, _with_audio_decoded(response.result) if method == "speak" else response.result)

    def _failure(self, what: str) -> HarnessError:
        lines = [f"The Host's process {what}."]
        if self._stray_output:
            lines.append(f"Its stdout is for JSON-RPC alone, but has: {self._stray_output[0].text[:200]}")
        if stderr := self._connection.stderr[-_STDERR_SHOWN:].strip():
            lines.append(f"The end of its stderr:\n{stderr}")
        return HarnessError("\n".join(lines))


def _to_json(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, Path) else value


def _with_audio_decoded(speech: object) -> object:
    try:
        return {**speech, "audio": base64.b64decode(speech.get("audio", ""))} if isinstance(speech, dict) else speech
    except (TypeError, ValueError):
        raise HarnessError("The Host's process answered `speak` with audio that is not Base64.") from None


def _forwarding(method: Callable[..., Any]) -> Callable[..., Any]:
    names = list(inspect.signature(method).parameters)[1:]

    @functools.wraps(method)
    def forward(self: ProcessAdapter, *args: Any, **kwargs: Any) -> Any:
        return self._request(method.__name__, dict(zip(names, args, strict=False), **kwargs))

    return forward


for _name in METHODS - {"start", "stop"}:
    setattr(ProcessAdapter, _name, _forwarding(getattr(HostAdapter, _name)))
