"""The suite's options, and what each of them makes possible."""

import os
import re
from argparse import ArgumentTypeError
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pytest

from seraph_conformance.core import Need
from seraph_conformance.core.command_lines import split_command
from seraph_validator.core.wildcards import matching_path

REFERENCE = "reference"
LOOPBACK = "loopback"
HEADERS_VARIABLE = "SERAPH_HOST_HEADERS"
DEFAULT_TIMEOUT = 120.0

HOST = Need("a host", "pass --seraph-host=URL or --seraph-host=reference")
DISPOSABLE = Need("a disposable host", "pass --seraph-disposable")
WORKSPACE = Need("write access to the host's workspace", "pass --seraph-workspace=DIR")
PROCESS = Need("control of the host's process", "pass --seraph-host-command=COMMAND")
MCP = Need("a way for the host to reach the MCP test server", "pass --seraph-mcp=loopback or --seraph-mcp=URL")

_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]+)")


def http_url(text: str) -> str:
    """Refuses without echoing the text, which may hold a password."""
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not text.isprintable() or " " in text:
        raise ArgumentTypeError("expected an address such as http://127.0.0.1:8004")
    return text


def parse_headers(given: Sequence[str]) -> dict[str, str]:
    """The headers from the environment, one a line, and then those given."""
    lines = [*filter(str.strip, os.environ.get(HEADERS_VARIABLE, "").splitlines()), *given]
    matches = [_HEADER.fullmatch(line.strip()) for line in lines]
    if not all(matches):
        raise ArgumentTypeError("write each header as 'Name: value', in ASCII")
    return {match[1]: match[2] for match in matches if match}


def seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) or not float(text):
        raise ArgumentTypeError("expected a number of seconds above 0")
    return float(text)


def _folder(text: str) -> Path:
    path = Path(matching_path(os.path.expanduser(text)))
    if not text or not path.is_dir():
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return path.resolve()


def _command(text: str) -> list[str]:
    if words := split_command(text):
        return words
    raise ArgumentTypeError("the command is empty")


def _listen_address(text: str) -> tuple[str, int]:
    address, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise ArgumentTypeError("expected PORT or ADDRESS:PORT")
    return address or "127.0.0.1", int(port)


def _host(text: str) -> str:
    if text != REFERENCE and urlsplit(http_url(text)).query:
        raise ArgumentTypeError("the address cannot have a query; send credentials with --seraph-header")
    return text.rstrip("/")


def _mcp(text: str) -> str:
    return text if text == LOOPBACK else http_url(text)


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("seraph", "Seraph host conformance").addoption
    add("--seraph-host", metavar="URL", help="The host to test. `reference` starts the embedded one.")
    add("--seraph-disposable", action="store_true", help="Allow checks that alter shared state or leave residue.")
    add("--seraph-shared-dir", metavar="DIR", help="A folder that the host can read. Default: the temporary folder.")
    add("--seraph-shared-dir-on-host", metavar="PATH", help="What the host calls that folder, if not the same.")
    add(
        "--seraph-header",
        metavar="'NAME: VALUE'",
        action="append",
        default=[],
        help=f"Send this header with every request, and mask its value. May be repeated, or set in {HEADERS_VARIABLE}.",
    )
    add("--seraph-timeout", metavar="SECONDS", help=f"For one request, or a start. Default: {DEFAULT_TIMEOUT:.0f}.")
    add("--seraph-workspace", metavar="DIR", help="The host's workspace, for checks that change installed files.")
    add("--seraph-host-command", metavar="COMMAND", help="Start, kill and restart the host with this command.")
    add(
        "--seraph-mcp",
        metavar="URL",
        help="The address at which the host reaches the suite's MCP test server, or `loopback`.",
    )
    add("--seraph-mcp-listen", metavar="[ADDRESS:]PORT", help="Where that server listens. Needed with a URL.")


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "host": _host,
    "shared_dir": _folder,
    "shared_dir_on_host": str,
    "header": parse_headers,
    "timeout": seconds,
    "workspace": _folder,
    "host_command": _command,
    "mcp": _mcp,
    "mcp_listen": _listen_address,
    "disposable": bool,
}


@dataclass(frozen=True)
class SeraphOptions:
    """Each field is the option `--seraph-FIELD`."""

    host: str | None = None
    disposable: bool = False
    shared_dir: Path | None = None
    shared_dir_on_host: str | None = None
    header: dict[str, str] = field(default_factory=dict, repr=False)
    timeout: float = DEFAULT_TIMEOUT
    workspace: Path | None = None
    host_command: list[str] | None = None
    mcp: str | None = None
    mcp_listen: tuple[str, int] | None = None

    def meets(self, need: Need) -> bool:
        given = {
            HOST: self.host,
            DISPOSABLE: self.disposable,
            WORKSPACE: self.workspace,
            PROCESS: self.host_command,
            MCP: self.mcp,
        }
        return self.host == REFERENCE or bool(given[need])

    def secrets(self) -> list[str]:
        """Each header's value, and the credentials inside one such as `Bearer TOKEN` or `a=1; b=2`."""
        values = list(self.header.values())
        inner = [pair.split(None, 1)[-1] for value in values for pair in value.split(";") if pair.strip()]
        cookies = [part.partition("=")[2] for part in inner]
        address = urlsplit(self.host or "")
        login = unquote(f"{address.username}:{address.password or ''}").encode() if address.username else b""
        return [*values, *inner, *cookies, unquote(address.password or ""), b64encode(login).decode()]

    def conflict(self) -> str | None:
        if self.shared_dir_on_host and not self.shared_dir:
            return "--seraph-shared-dir-on-host needs --seraph-shared-dir"
        if self.mcp not in (None, LOOPBACK) and not self.mcp_listen:
            return "--seraph-mcp=URL needs --seraph-mcp-listen, the port that this address leads to"
        if self.host == REFERENCE and (self.host_command or self.workspace or self.shared_dir_on_host):
            return "--seraph-host=reference brings its own process and workspace; give a URL to use yours"
        if not self.host and (self.host_command or self.workspace or self.mcp or self.disposable):
            return "the --seraph options need --seraph-host=URL"
        return None


_OPTIONS = pytest.StashKey[SeraphOptions]()


def options_of(config: pytest.Config) -> SeraphOptions:
    if _OPTIONS not in config.stash:
        config.stash[_OPTIONS] = _read(config)
    return config.stash[_OPTIONS]


def is_met(config: pytest.Config, need: Need) -> bool:
    return options_of(config).meets(need)


def _read(config: pytest.Config) -> SeraphOptions:
    values = {}
    for name, parse in _PARSERS.items():
        if (given := config.getoption(f"seraph_{name}")) is not None:
            try:
                values[name] = parse(given)
            except (ArgumentTypeError, ValueError) as error:
                raise pytest.UsageError(f"--seraph-{name.replace('_', '-')}: {error}") from None
    options = SeraphOptions(**values)
    if conflict := options.conflict():
        raise pytest.UsageError(conflict)
    if options.host_command and config.getoption("numprocesses", None):
        raise pytest.UsageError(
            "--seraph-host-command starts one host, which xdist's workers cannot share; leave out -n"
        )
    return options
