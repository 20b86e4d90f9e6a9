"""Takes away what an interrupted run has left on a host: `python -m seraph_conformance sweep`."""

import argparse
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from seraph_conformance.core import HarnessError
from seraph_conformance.seraph_host import options
from seraph_conformance.seraph_host.access import access_advice
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.connection import HttpConnection
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import RUN_PREFIX

# What follows a prefix in the suite's own names. An operator's "kit-test-20260101x" is not one of them.
_AFTER_PREFIX = r"[.-][A-Za-z0-9._-]+"


def leftovers(host: HostClient, prefix: str | None = None) -> Iterator[tuple[str, Callable[[], Reply[Any]]]]:
    """What one run, or any run, has on the host, each with the request that removes it.

    Each list is read once the kinds before it have been dealt with.
    """
    is_ours = re.compile((prefix or RUN_PREFIX.pattern) + _AFTER_PREFIX).fullmatch
    for extension in host.extensions():
        if extension.location == "workspace" and is_ours(extension.id):
            yield f"package {extension.id}", partial(host.remove, extension.id)
    for name in filter(is_ours, host.if_served(host.mcp_servers)):
        yield f"MCP server {name}", partial(host.remove_mcp_server, name)
    for approval in host.if_served(host.pending_approvals):
        if is_ours(approval.extension_id or ""):
            yield f"pending approval for {approval.extension_id}", partial(host.decide, approval.id, "deny")


def sweep(host: HostClient, prefix: str | None = None) -> Iterator[tuple[str, bool]]:
    """Remove each leftover, and tell whether that worked."""
    for leftover, remove in leftovers(host, prefix):
        removed = False
        with suppress(AssertionError):
            removed = remove().approved().succeeded
        yield leftover, removed


def _run_prefix(text: str) -> str:
    if not RUN_PREFIX.fullmatch(text):
        raise argparse.ArgumentTypeError("expected a run's prefix, such as kit-test-0a1b2c3d")
    return text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance sweep",
        description="Remove the packages, MCP servers and pending approvals that interrupted runs left on a host.",
    )
    add = parser.add_argument
    add("--seraph-host", metavar="URL", required=True, type=options.http_url, help="the host")
    add("--seraph-header", metavar="'NAME: VALUE'", action="append", default=[], help="send this with every request")
    add("--seraph-timeout", metavar="SECONDS", type=options.seconds, default=options.DEFAULT_TIMEOUT)
    add("--prefix", type=_run_prefix, help="sweep up after this run only (default: every run, a running one too)")
    add("--dry-run", action="store_true", help="list the leftovers and remove nothing")
    return parser


def _report(host: HostClient, prefix: str | None, dry_run: bool) -> bool:
    """False if something stays that should have gone."""
    outcomes = []
    if dry_run:
        for leftover, _ in leftovers(host, prefix):
            print(f"would remove {leftover}")
            outcomes.append(True)
    else:
        for leftover, removed in sweep(host, prefix):
            print(f"{'removed' if removed else 'the host would not remove'} {leftover}")
            outcomes.append(removed)
    if not outcomes:
        print("nothing to sweep")
    return all(outcomes)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    try:
        headers = options.parse_headers(arguments.seraph_header)
    except argparse.ArgumentTypeError as error:
        parser.error(f"--seraph-header: {error}")
    with closing(HttpConnection(arguments.seraph_host, headers, arguments.seraph_timeout)) as connection:
        host = HostClient(connection)
        try:
            return 0 if _report(host, arguments.prefix, arguments.dry_run) else 1
        except (AssertionError, HarnessError) as error:
            print(f"error: {error}", file=sys.stderr)
            if host.history and (advice := access_advice(host.history[-1])):
                print(advice, file=sys.stderr)
            return 1
