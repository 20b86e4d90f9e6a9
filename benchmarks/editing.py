"""How long an edit waits for its findings: the real language server, on stdio, in a tree of packages.

python benchmarks/speed.py --only editing
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

SERVER = [str(Path(sys.executable).with_name("seraph-kit")), "server"]
ROUNDS = 41
EDITS = {
    # Each makes a mistake in a workflow, and names the file on which the finding appears.
    "a template": ("{{ file_path }}", "{{{{ file_pat{n} }}}}", "workflows/pack.md"),
    "a shared name": ("name: flow-", "name: flow{n}-", "runbooks/pack.yaml"),
}


def measure(tree, whole_run):
    """Rows for `speed.py`. `whole_run` is the time that `validate` takes on the tree."""
    for label, seconds in asyncio.run(_medians(tree)).items():
        yield f"editing {label} in 1,000 packages, ms", "", seconds * 1000, 50
        yield "the same / a whole validate", f"{seconds:.3f} s / {whole_run:.3f} s", seconds / whole_run, 0.1


async def _medians(tree):
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params):
        published.put_nowait(params)

    async def diagnostics_for(file):
        while (params := await asyncio.wait_for(published.get(), 120)).uri != file.as_uri():
            pass
        return params.diagnostics

    await client.start_io(*SERVER)
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=tree.as_uri()))
    client.initialized(types.InitializedParams())
    times = {label: [] for label in EDITS}
    for n, package in enumerate(sorted(tree.iterdir())[:ROUNDS]):
        file = package / "workflows/pack.md"
        text, uri = file.read_text(encoding="utf-8"), file.as_uri()
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 0, text)))
        await diagnostics_for(file)
        for version, (label, (right, wrong, shown_on)) in enumerate(EDITS.items(), 1):
            document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text.replace(right, wrong.format(n=n)))
            started = time.perf_counter()
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            if not await diagnostics_for(package / shown_on):
                sys.exit(f"editing {label} gave no finding")
            times[label].append(time.perf_counter() - started)
        client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
        await diagnostics_for(package / "runbooks/pack.yaml")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return {label: statistics.median(taken) for label, taken in times.items()}
