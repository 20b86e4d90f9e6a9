"""HTTP to one host. A broken connection is an error of the run; anything that arrives is the host's answer."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn
from urllib.parse import urlsplit

import httpx

from seraph_conformance.core import HarnessError

_CONNECT_SECONDS = 5.0
_LIVENESS_SECONDS = 15.0
_LARGEST_ANSWER = 64 * 2**20
NOT_JSON = object()


class ConnectionLost(HarnessError):
    """No complete answer came."""


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    body: str | None = field(default=None, repr=False)
    package_files: str = field(default="", repr=False, compare=False)
    """What the package that the body names held at that moment, for a failure to show."""

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class HttpResponse:
    request: HttpRequest
    status: int
    text: str = field(repr=False)
    seconds: float

    @cached_property
    def json(self) -> Any:
        """The parsed body, or `NOT_JSON`."""
        try:
            return json.loads(self.text, parse_constant=_refuse_constant)
        except (ValueError, RecursionError):
            return NOT_JSON


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


class HttpConnection:
    """Safe to use from several threads. It follows no redirect, so headers go to no other address."""

    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        self.url = url
        self.timeout = timeout
        address = urlsplit(url)
        self._client = httpx.Client(
            base_url=url,
            headers={"Accept": "application/json", **headers},
            # A kept connection races with a host that closes it after a 500, or restarts.
            limits=httpx.Limits(max_keepalive_connections=0),
            verify=address.scheme == "https",  # plain HTTP has no use for the slow-loading certificates
            trust_env=address.scheme == "https" or address.hostname not in ("localhost", "127.0.0.1", "::1"),
        )

    def send(self, request: HttpRequest, timeout: float | None = None) -> HttpResponse:
        limit = timeout or self.timeout
        started = time.perf_counter()
        content = bytearray()
        try:
            with self._client.stream(
                request.method,
                request.path,
                content=request.body,
                headers=None if request.body is None else {"Content-Type": "application/json"},
                timeout=httpx.Timeout(limit, connect=min(limit, _CONNECT_SECONDS)),
            ) as answer:
                for chunk in answer.iter_bytes():
                    content += chunk
                    if time.perf_counter() - started > limit:
                        raise httpx.ReadTimeout("the answer did not end")
                    if len(content) > _LARGEST_ANSWER:
                        raise AssertionError(f"The answer to {request} is larger than {_LARGEST_ANSWER >> 20} MiB.")
        except httpx.DecodingError as error:
            raise AssertionError(f"The answer to {request} is not in its Content-Encoding: {error}") from None
        except httpx.ReadTimeout:
            raise ConnectionLost(f"{request} had no answer within {limit:g} s (--seraph-timeout)") from None
        except httpx.TransportError as error:
            raise ConnectionLost(f"{request} had no answer: {str(error) or type(error).__name__}") from None
        return HttpResponse(
            request, answer.status_code, content.decode(errors="replace"), time.perf_counter() - started
        )

    def unreachable_reason(self) -> str | None:
        """None if a server answers, in whatever way."""
        try:
            self.send(HttpRequest("GET", "/health"), min(self.timeout, _LIVENESS_SECONDS))
        except ConnectionLost as error:
            return str(error)
        except AssertionError:
            pass
        return None

    def close(self) -> None:
        self._client.close()
