"""The exceptions that end a request without success."""

from typing import Any


class RequestRefused(Exception):
    """The host will not do this. Nothing has changed."""

    def __init__(self, status: int, message: str, detail: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.detail = message if detail is None else {"message": message, **detail}


class RequestPaused(RequestRefused):
    """The host will do this once the operator has agreed and the request is sent again."""


class WorkspaceError(Exception):
    """The workspace is damaged, too new or out of reach. The host leaves it as it is."""
