"""One client's state: its documents and folders by URI, and the diagnostics that it has been sent."""

import asyncio
import os
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from seraph_validator.core.files.paths import is_within
from seraph_validator.core.parsing.text import Text
from seraph_validator.server.lsp.diagnostics import SOURCE, diagnostic_for
from seraph_validator.server.lsp.positions import Positions
from seraph_validator.server.lsp.transport import Input, Protocol
from seraph_validator.server.workspace import Workspace
from seraph_validator.version import __version__

_PAUSE = 0.002
"""Seconds before a check begins, in which the messages that came during the last check are read."""


@dataclass
class Document:
    path: str
    """Real."""
    source: str
    version: int


class Session(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__(SOURCE, __version__, protocol_cls=Protocol)
        self.input = Input()
        self.model = Workspace()
        self.positions = Positions()
        self.documents: dict[str, Document] = {}
        self._folders: dict[str, str] = {}
        """Each folder's real path, and the URI by which the editor knows it."""
        self._published: dict[str, dict[str, list[types.Diagnostic]]] = {}
        """By real path, then by URI."""
        self._touched: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def read_folders(self, *, or_root: bool = False) -> None:
        uris = [each.uri for each in self.workspace.folders.values()] or [self.workspace.root_uri or ""] * or_root
        self._folders = {os.path.realpath(path): uri for uri in uris if (path := path_of(uri))}
        self.model.set_folders(self._folders)

    def capability(self, name: str) -> Any:
        """What the client said under a dotted name, or None."""
        found: object = self.client_capabilities
        for key in name.split("."):
            found = getattr(found, key, None)
        return found

    def check_soon(self, document: Document | None = None) -> None:
        """`document` was opened, edited or closed."""
        if document:
            self._touched.add(document.path)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._check_when_idle)

    def check_now(self) -> None:
        if self._timer:
            self._timer.cancel()
        touched, self._touched = self._touched, set()
        try:
            changed = self.model.refresh()
            for path in (*sorted(touched), *sorted(changed - touched)):
                self._publish(path, is_touched=path in touched)
        except Exception as error:
            self.report_server_error(error, None)

    def uri_of(self, path: str) -> str:
        """As the editor spells it, which may be through a link, and with `C:`, `c:` or `c%3A` for a drive."""
        if uris := self._open_uris(path):
            return uris[0]
        if folder := max((each for each in self._folders if is_within(path, each)), key=len, default=None):
            below = "".join(f"/{quote(os.fsencode(part))}" for part in Path(path).relative_to(folder).parts)
            return self._folders[folder].removesuffix("/") + below
        return Path(path).as_uri()

    def text_at(self, uri: str, path: str) -> Text:
        if document := self.documents.get(uri):
            return Text(path, document.source)
        # The editor will hide a byte-order mark when it opens the file.
        return Text(path, self.model.source_of(path).removeprefix("\ufeff"))

    def version_of(self, uri: str) -> int | None:
        return self.documents[uri].version if uri in self.documents else None

    def report_server_error(self, error: Exception, source: object) -> None:
        # The exception's own text may quote a document, secrets included.
        frames = traceback.extract_tb(error.__traceback__)[-1:]
        where = "".join(f" in {os.path.basename(each.filename)}, line {each.lineno}" for each in frames)
        message = f"seraph-kit could not handle a message ({type(error).__name__}{where})"
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, message))

    def _check_when_idle(self) -> None:
        """A burst of edits gets one check."""
        if self.input.is_drained:
            self.check_now()
        else:
            self.check_soon()

    def _open_uris(self, path: str) -> list[str]:
        return [uri for uri, document in self.documents.items() if document.path == path]

    def _publish(self, path: str, *, is_touched: bool) -> None:
        before, now = self._published.pop(path, {}), {}
        problems = self.model.problems.get(path, [])
        for uri in self._open_uris(path) or [self.uri_of(path)]:
            text = self.text_at(uri, path)
            found = (diagnostic_for(problem, text, self.positions) for problem in problems)
            # Two targets, or two packages through a link, may reach one file.
            now[uri] = list({(each.code, each.message, str(each.range)): each for each in found}.values())
        for uri in before.keys() - now.keys():
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, diagnostics in now.items():
            version = self.version_of(uri)
            # Each version of a package's file gets its answer, since the editor has moved the old marks about.
            is_awaited = is_touched and version is not None and (diagnostics or self.model.package_of(path))
            if is_awaited or diagnostics != before.get(uri, []):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
        if problems:
            self._published[path] = now


def path_of(uri: str) -> str | None:
    """None for what is not a file on this machine, such as `untitled:` or the `git:` side of a diff."""
    try:
        path = to_fs_path(uri)
        return os.path.normpath(path) if path and os.path.isabs(path) and b"\0" not in os.fsencode(path) else None
    except ValueError:
        return None
