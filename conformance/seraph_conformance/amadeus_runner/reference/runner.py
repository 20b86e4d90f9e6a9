"""The process that a Host launches: `python -I -m amadeus_extension.runner --entry MODULE:ATTRIBUTE`.

The main thread only reads and dispatches, so pings and cancels are served whatever the package's code is doing.
"""

import functools
import importlib
import itertools
import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import __version__, protocol
from .authoring import ContributionError, Event, Extension, RequestContext, call_handler
from .channel import Channel
from .contracts import METHODS, Params, PreparedRequest, RpcError, member
from .protocol import ErrorCode

SDK_NAME = "seraph-kit-reference-runner"
_EXIT_SECONDS = 2.0


class JobQueue:
    """A thread that runs jobs one after the other. The failure of one, `sys.exit` included, goes to `log`."""

    def __init__(self, log: Callable[[BaseException], None]) -> None:
        self._log = log
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    def add(self, function: Callable[..., object], *arguments: object) -> None:
        self._jobs.put(functools.partial(function, *arguments))

    def _run(self) -> None:
        while True:
            try:
                self._jobs.get()()
            except BaseException as error:
                self._log(error)


class ReferenceRunner:
    def __init__(self, entry: str, channel: Channel) -> None:
        self.entry = entry
        self.channel = channel
        self.extension: Extension | None = None
        self.stopping = False
        self.settings: Params = {}
        self.grants: list[str] = []
        # A request is open until it is answered. The lock makes "still open" and "send" one step.
        self._open: dict[Any, tuple[PreparedRequest, RequestContext]] = {}
        self._lock = threading.RLock()
        self._health: dict[tuple[str, str], tuple[str, str]] = {}
        self._topics: dict[str, list[str]] = {}
        self._own_ids = itertools.count(1)
        # Queries and forgets share a queue, so no query can be answered with what a later forget has removed.
        self._context_queue, self._event_queue = JobQueue(channel.log), JobQueue(channel.log)

    def serve(self) -> None:
        for line in self.channel.lines():
            self.receive(line)
        self._stop_work()
        finished = threading.Event()
        if self.extension is not None:
            self._event_queue.add(call_handler, self.extension.on_shutdown)
        self._event_queue.add(finished.set)
        finished.wait(_EXIT_SECONDS)

    def receive(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode("utf-8"))
            json.dumps(message.get("id") if isinstance(message, dict) else None, allow_nan=False)
        except (ValueError, RecursionError):
            self.channel.refuse(None, ErrorCode.PARSE_ERROR, "the line is not JSON")
            return
        if isinstance(message, dict) and "method" not in message and ("result" in message or "error" in message):
            return  # nothing waits for the Host's answers
        if not _is_call(message):
            self.channel.refuse(None, ErrorCode.INVALID_REQUEST, "the line is not a JSON-RPC 2.0 request")
            return
        try:
            if "id" in message:
                self.on_request(message["id"], message["method"], message.get("params", {}))
            elif isinstance(message.get("params"), dict):
                self.on_notification(message["method"], message["params"])
        except RpcError as refusal:
            if "id" in message:
                self.channel.refuse(message["id"], refusal.code, str(refusal))

    def on_request(self, request_id: Any, method: str, params: Any) -> None:
        if method in ("$/ping", "shutdown"):
            if method == "shutdown":
                self._stop_work()
            self.channel.send(id=request_id, result={})
        elif method != "initialize" and method not in METHODS:
            raise RpcError(ErrorCode.METHOD_NOT_FOUND, "there is no such method")
        elif not isinstance(params, dict):
            raise RpcError(ErrorCode.INVALID_PARAMS, "params should be an object")
        elif method == "initialize":
            self._initialize(request_id, params)
        elif self.extension is None or self.stopping:
            raise RpcError(ErrorCode.NOT_READY, "the Runner takes no work now")
        else:
            self._begin(request_id, METHODS[method](self.extension, params))

    def on_notification(self, method: str, params: Params) -> None:
        if method == "$/cancel" and protocol.is_request_id(params.get("id")):
            self._cancel(params["id"])
        elif method == "config.changed":
            self._update_settings(params, "config", "secrets")
        elif method == "grants.changed":
            with self._lock:
                self.grants = member(params, "grants", list)
        elif method == "events.deliver" and self.extension is not None and not self.stopping:
            event = Event(
                member(params, "topic", str),
                member(params, "seq", int, float("-inf")),
                member(params, "event", dict),
                member(params, "dropped", int, default=0),
            )
            for name, handler in self.extension.handlers[protocol.OBSERVER_CONTRACT].items():
                if name not in self._topics or event.topic in self._topics[name]:
                    self._event_queue.add(self._observe, name, handler, event, self._context())

    def _observe(self, name: str, handler: Callable[..., object], event: Event, context: RequestContext) -> None:
        """An event has no response, so the observer's health is the only way to tell the Host of a failure."""
        health, detail = "ready", ""
        try:
            call_handler(handler, event, context)
        except BaseException as error:
            self.channel.log(error)
            health, detail = "degraded", _describe(error)
        with self._lock:
            self._report_health(protocol.OBSERVER_CONTRACT, name, health, detail)

    def _update_settings(self, params: Params, *names: str) -> None:
        self.settings = {**self.settings, **{name: member(params, name, dict) for name in names}}
        self.channel.conceal(self.settings["secrets"].values())

    def _context(self) -> RequestContext:
        return RequestContext(**self.settings, notify=self._notify)

    def _notify(self, params: dict[str, str]) -> bool:
        with self._lock:
            allowed = protocol.NOTIFY_GRANT in self.grants and self.extension is not None
            if allowed:
                self.channel.send(id=next(self._own_ids), method=protocol.NOTIFY_METHOD, params=params)
        return allowed

    def _initialize(self, request_id: Any, params: Params) -> None:
        if self.extension is not None:
            raise RpcError(ErrorCode.INVALID_REQUEST, "the Runner is initialized already")
        if params.get("protocol") != protocol.PROTOCOL:
            raise RpcError(ErrorCode.INVALID_PARAMS, f"this Runner speaks {protocol.PROTOCOL}")
        self.grants = member(params, "grants", list)
        self._update_settings(params, "config", "secrets", "paths")
        try:
            extension = _load(self.entry)
            self._topics = _topics_by_observer(self.settings["paths"])
            call_handler(extension.on_initialize, self._context())
        except BaseException as error:
            self._report_failure(request_id, error)
            return
        served = [(contract, name) for contract, handlers in extension.handlers.items() for name in handlers]
        listed = [{"kind": protocol.KIND_OF_CONTRACT[each], "id": name, "contract": each} for each, name in served]
        sdk = {"name": SDK_NAME, "version": __version__}
        self.channel.send(id=request_id, result={"sdk": sdk, "contributions": listed})
        self.channel.send(method="ready", params={})
        self.extension = extension
        for contract, name in served:
            self._report_health(contract, name, "ready")

    def _report_health(self, contract: str, name: str, health: str, detail: str = "") -> None:
        if self._health.get((contract, name)) != (health, detail):
            self._health[contract, name] = (health, detail)
            report = {"kind": protocol.KIND_OF_CONTRACT[contract], "id": name, "health": health}
            self.channel.send(method="contribution.health", params={**report, "detail": self.channel.detail(detail)})

    def _report_failure(self, request_id: Any, error: BaseException) -> None:
        self.channel.log(error)
        detail, retryable = _describe(error), isinstance(error, ContributionError) and error.retryable
        code = ErrorCode.CONTRIBUTION_ERROR
        self.channel.refuse(request_id, code, detail, retryable=retryable, detail=self.channel.detail(detail))

    def _begin(self, request_id: Any, work: PreparedRequest) -> None:
        context = self._context()
        with self._lock:
            if request_id in self._open:
                raise RpcError(ErrorCode.INVALID_REQUEST, "a request with this id is still open")
            alike = sum(other[:2] == work[:2] for other, _ in self._open.values())
            limit = protocol.MAX_SYNTHESES if work.contract == protocol.TTS_CONTRACT else protocol.MAX_REQUESTS
            if alike >= limit or len(self._open) >= protocol.MAX_REQUESTS:
                raise RpcError(ErrorCode.RATE_LIMITED, "too many requests are open")
            self._open[request_id] = (work, context)
        if work.contract == protocol.CONTEXT_CONTRACT:
            self._context_queue.add(self._perform, request_id, work, context)
        else:
            threading.Thread(target=self._perform, args=(request_id, work, context), daemon=True).start()

    def _perform(self, request_id: Any, work: PreparedRequest, context: RequestContext) -> None:
        def send_chunk(chunk: Params) -> None:
            with self._lock:
                context.check_cancelled()
                self.channel.send(method="tts.chunk", params={"request_id": request_id, **chunk})

        try:
            context.check_cancelled()
            result = work.run(context, send_chunk)
            with self._lock:
                context.check_cancelled()
                self.channel.send(id=request_id, result=result)
                del self._open[request_id]
                self._report_health(work.contract, work.contribution_id, "ready")
        except BaseException as error:  # even `sys.exit` in a handler must end in an answer
            with self._lock:
                if context.cancelled():
                    return
                del self._open[request_id]
                if isinstance(error, ContributionError) and error.health:
                    self._report_health(work.contract, work.contribution_id, error.health, str(error))
                self._report_failure(request_id, error)

    def _cancel(self, request_id: Any) -> None:
        """Answer at once and free the slot. The handler winds down by itself, and nothing more of it is sent."""
        with self._lock:
            if request_id in self._open:
                self._open.pop(request_id)[1].cancel()
                self.channel.refuse(request_id, ErrorCode.CANCELLED, "the request was cancelled")

    def _stop_work(self) -> None:
        with self._lock:
            self.stopping = True
            for request_id in list(self._open):
                self._cancel(request_id)


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ContributionError) else f"{type(error).__name__}: {error}"


def _topics_by_observer(paths: Params) -> dict[str, list[str]]:
    """An event does not name its observer, so the manifest decides. Without one, each observer gets every event."""
    try:
        with open(os.path.join(paths["package"], "amadeus-extension.json"), "rb") as file:
            return {each["id"]: each["topics"] for each in json.load(file)["contributes"]["observer"]}
    except (OSError, KeyError):
        return {}


def _is_call(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and (message.get("id") is None or protocol.is_request_id(message["id"]))
    )


def _load(entry: str) -> Extension:
    module, _, attribute = entry.partition(":")
    found: object = functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    if not isinstance(found, Extension):
        raise TypeError(f"{entry} is a {type(found).__name__}, not an Extension")
    return found


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] != "--entry":
        sys.exit("usage: python -m amadeus_extension.runner --entry MODULE:ATTRIBUTE")
    channel = Channel()
    ReferenceRunner(sys.argv[2], channel).serve()
    channel.seal()
    os._exit(0)  # threads that the package left running must not keep the process alive


if __name__ == "__main__":
    main()
