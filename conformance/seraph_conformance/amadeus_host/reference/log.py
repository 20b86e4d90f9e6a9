"""A package's log. All text from a Runner passes through `redact` before anyone sees it."""

import json
import threading
from collections.abc import Iterable
from pathlib import Path

MAX_BYTES = 1024 * 1024


class Log:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._older = file.with_name(f"{file.name}.1")
        self._secrets: list[str] = []
        self._lock = threading.Lock()

    def conceal(self, secrets: Iterable[str]) -> None:
        """Earlier secrets stay concealed: a Runner may still hold one that the user has replaced."""
        spellings = set(self._secrets)
        for secret in secrets:
            spellings |= {secret, json.dumps(secret)[1:-1], *secret.splitlines()}
        self._secrets = sorted(filter(str.strip, spellings), key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def write(self, text: str) -> None:
        with self._lock:
            self._file.parent.mkdir(exist_ok=True)
            if self._file.exists() and self._file.stat().st_size > MAX_BYTES:
                self._file.replace(self._older)
            with self._file.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(self.redact(text).removesuffix("\n") + "\n")

    def read(self) -> str:
        with self._lock:
            return "".join(file.read_text("utf-8") for file in (self._older, self._file) if file.exists())

    def delete(self) -> None:
        with self._lock:
            for file in (self._older, self._file):
                file.unlink(missing_ok=True)
