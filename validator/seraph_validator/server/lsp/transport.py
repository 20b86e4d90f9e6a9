"""What pygls is given so that no message ends the server, goes unanswered, or is echoed into a log."""

import io
import sys
from typing import Any

from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from seraph_validator.core.limits import MIB

_MOST_BYTES = 1024 * MIB


class _Pipe(io.FileIO):
    is_being_read = False

    def readinto(self, buffer: Any) -> int | None:
        self.is_being_read = True
        try:
            return super().readinto(buffer)
        finally:
            self.is_being_read = False


class Input(io.BufferedReader):
    """Standard input, which pygls reads in another thread."""

    def __init__(self) -> None:
        self._pipe = _Pipe(sys.stdin.fileno(), closefd=False)
        super().__init__(self._pipe, MIB)

    @property
    def is_drained(self) -> bool:
        """Whether every message that was read has been handled."""
        return self._pipe.is_being_read

    def read(self, size: int | None = -1) -> bytes:
        # Room for the stated length is claimed before anything is read. What is returned here fails as bad JSON.
        return b"?" if size and size > _MOST_BYTES else super().read(size)


class Protocol(LanguageServerProtocol):
    # The session keeps the documents, since pygls misplaces an edit below a form feed or U+2028.
    lsp_text_document__did_open = None  # type: ignore[assignment]
    lsp_text_document__did_change = None  # type: ignore[assignment]
    lsp_text_document__did_close = None  # type: ignore[assignment]

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            # Otherwise the client waits for good.
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=error.to_response_error())
            raise
