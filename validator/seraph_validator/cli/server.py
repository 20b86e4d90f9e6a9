"""Run the language server on standard input and output. An editor starts this; docs/editors.md says how."""

import gc
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from seraph_validator.options import UsageError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors add it")
    parser.add_argument("--clientProcessId", metavar="PID", help="changes nothing; some editors add it")


def execute(arguments: Namespace) -> int:
    if find_spec("pygls") is None:
        how = 'pip install "seraph-kit[lsp]", or from a clone: pip install ".[lsp]"'
        raise UsageError(f"the language server needs the `lsp` extra. Install it with: {how}")
    from seraph_validator.server.lsp.handlers import serve

    # Unlike the other commands this one runs for days, so cycles must go. What the imports made is there for good.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    return serve()
