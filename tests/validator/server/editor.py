"""An editor for the tests: pygls's own client, talking to the real process."""

import asyncio
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import wraps
from io import BytesIO

from lsprotocol import types
from pygls.lsp.client import LanguageClient

SERVER = [sys.executable, "-m", "seraph_validator", "server", "--stdio"]
PATIENCE = 120


def in_event_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), PATIENCE))

    return run


def uri_of(file):
    return file if isinstance(file, str) else file.as_uri()


def span(line, character, end_line=None, end_character=None):
    end = (line, character) if end_line is None else (end_line, end_character)
    return types.Range(types.Position(line, character), types.Position(*end))


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("tests", "1")
        self.shown = {}
        self.published = []
        self.registered = []
        self.logged = []
        self.version = 0

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published.append(params)
            self.shown[params.uri] = list(params.diagnostics)
            if not params.diagnostics:
                del self.shown[params.uri]

        @self.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registered += [each.method for each in params.registrations]

        @self.feature(types.WINDOW_LOG_MESSAGE)
        def log(params):
            self.logged.append(params.message)

    async def settle(self):
        """The server publishes what is due before it answers a request. Returns the URIs of that."""
        await self.hover("untitled:none", 0, 0)
        published, self.published = self.published, []
        return [each.uri for each in published]

    async def codes(self, file):
        await self.settle()
        return [each.code for each in self.shown.get(uri_of(file), ())]

    def open(self, file, text=None):
        self.version += 1
        text = file.read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(uri_of(file), "plaintext", self.version, text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, file, text, where=None):
        self.version += 1
        change = types.TextDocumentContentChangeWholeDocument(text)
        change = types.TextDocumentContentChangePartial(range=where, text=text) if where else change
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=uri_of(file))
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, file):
        self.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri_of(file))))

    def close(self, file):
        self.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri_of(file))))

    def report(self, file, how):
        event = types.FileEvent(uri_of(file), types.FileChangeType[how])
        self.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def hover(self, file, *position):
        return await self.text_document_hover_async(types.HoverParams(*_at(file, *position)))

    async def complete(self, file, line, character, context=None):
        params = types.CompletionParams(*_at(file, line, character), context=context)
        return await self.text_document_completion_async(params)

    async def definitions(self, file, *position):
        return await self.text_document_definition_async(types.DefinitionParams(*_at(file, *position)))

    async def actions(self, file, where, only=None):
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri_of(file)), where, context)
        return await self.text_document_code_action_async(params)

    @contextmanager
    def in_one_burst(self):
        writer, self.protocol.writer = self.protocol.writer, BytesIO()
        yield
        writer.write(self.protocol.writer.getvalue())
        self.protocol.writer = writer

    def send_bytes(self, data):
        self.protocol.writer.write(data)


def _at(file, line, character):
    return types.TextDocumentIdentifier(uri_of(file)), types.Position(line, character)


@asynccontextmanager
async def editing(*folders, **capabilities):
    """`capabilities` are as the protocol spells them. The server must log nothing unexpected, and end well."""
    editor = Editor()
    await editor.start_io(*SERVER)
    process = editor._server
    try:
        params = types.InitializeParams(
            editor.protocol._converter.structure(capabilities, types.ClientCapabilities),
            workspace_folders=[types.WorkspaceFolder(uri_of(folder), "folder") for folder in folders],
        )
        editor.server = (await editor.initialize_async(params)).capabilities
        editor.initialized(types.InitializedParams())
        await editor.settle()
        yield editor
        await editor.shutdown_async(None)
        editor.exit(None)
        assert (await process.wait(), await process.stderr.read(), editor.logged) == (0, b"", [])
    finally:
        if process.returncode is None:
            process.kill()
        await editor.stop()
