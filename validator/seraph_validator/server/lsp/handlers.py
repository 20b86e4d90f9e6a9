"""Which message does what."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from lsprotocol import types

from seraph_validator.server.lsp import assistance
from seraph_validator.server.lsp.code_actions import FIX_ALL, QUICK_FIX, code_actions
from seraph_validator.server.lsp.positions import Positions
from seraph_validator.server.lsp.session import Document, Session, path_of


def serve() -> int:
    """Until the client leaves. The exit status is 0 only if it asked for a shutdown first, as the protocol says."""
    session = Session()
    for method, (handler, options) in _HANDLERS.items():
        session.feature(method, options)(handler)
    # pygls logs whole messages, which hold the user's text.
    logging.disable()
    # The thread that waits for input would outlive a KeyboardInterrupt.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The folder in which the editor started this may be deleted or renamed.
    os.chdir(os.sep)
    output = sys.stdout.buffer
    with redirect_stdout(sys.stderr), open(os.dup(output.fileno()), "wb") as protocol_output:
        session.start_io(session.input, protocol_output)
    return 0 if session.protocol.was_shut_down else 1


# pygls passes the session to a handler whose first parameter is named `ls`.


def _initialize(ls: Session, params: types.InitializeParams) -> None:
    encoding = ls.workspace.position_encoding or types.PositionEncodingKind.Utf16
    ls.positions = Positions(types.PositionEncodingKind(encoding).value)
    ls.read_folders(or_root=True)


def _initialized(ls: Session, params: types.InitializedParams) -> None:
    def trust_watcher(_: object) -> None:
        ls.model.is_watched = True

    if ls.capability("workspace.did_change_watched_files.dynamic_registration"):
        # Any file may be one that a manifest lists.
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([registration]), trust_watcher)
    ls.check_soon()


def _did_open(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if path := path_of(item.uri):
        document = ls.documents[item.uri] = Document(os.path.realpath(path), item.text, item.version)
        ls.model.open(document.path, document.source)
        ls.check_soon(document)


def _did_change(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if document := ls.documents.get(params.text_document.uri):
        for change in params.content_changes:
            document.source = ls.positions.apply(document.source, change)
        document.version = params.text_document.version
        ls.model.edit(document.path, document.source)
        ls.check_soon(document)


def _did_save(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.model.save(os.path.realpath(path))
        ls.check_soon()


def _did_close(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    if document := ls.documents.pop(params.text_document.uri, None):
        # It may still be open under another name.
        if twin := next((each for each in ls.documents.values() if each.path == document.path), None):
            ls.model.edit(twin.path, twin.source)
        else:
            ls.model.close(document.path)
        ls.check_soon(document)


def _did_change_files(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        if path := path_of(change.uri):
            folder, name = os.path.split(path)
            is_new_or_gone = change.type != types.FileChangeType.Changed
            ls.model.changed_on_disk(os.path.join(os.path.realpath(folder), name), is_new_or_gone=is_new_or_gone)
    ls.check_soon()


def _did_change_folders(ls: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.read_folders()
    ls.check_soon()


_HANDLERS: dict[str, tuple[Callable[..., Any], object]] = {
    types.INITIALIZE: (_initialize, None),
    types.INITIALIZED: (_initialized, None),
    types.TEXT_DOCUMENT_DID_OPEN: (_did_open, None),
    types.TEXT_DOCUMENT_DID_CHANGE: (_did_change, None),
    types.TEXT_DOCUMENT_DID_SAVE: (_did_save, None),
    types.TEXT_DOCUMENT_DID_CLOSE: (_did_close, None),
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: (_did_change_files, None),
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: (_did_change_folders, None),
    types.TEXT_DOCUMENT_COMPLETION: (assistance.complete, types.CompletionOptions(assistance.TRIGGERS)),
    types.TEXT_DOCUMENT_HOVER: (assistance.hover, None),
    types.TEXT_DOCUMENT_DEFINITION: (assistance.definitions, None),
    types.TEXT_DOCUMENT_CODE_ACTION: (code_actions, types.CodeActionOptions([QUICK_FIX, FIX_ALL])),
}
