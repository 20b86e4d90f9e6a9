"""Every wait of the suite has a limit, so a Host that hangs gets a verdict."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

T = TypeVar("T")
Condition = Callable[[], object]

FIRST_PAUSE, LONGEST_PAUSE = 0.001, 0.015
EARLY = 0.8
"""The share of a wait below which it counts as not kept."""


def _polls(seconds: float) -> Iterator[None]:
    """Yields at once, then after each pause, and last when the time is over."""
    deadline = time.perf_counter() + seconds
    pause = FIRST_PAUSE
    while time.perf_counter() < deadline:
        yield
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
    yield


def wait_until(condition: Condition, seconds: float) -> bool:
    return any(condition() for _ in _polls(seconds))


def expect(condition: Condition, what: str, seconds: float, found: Callable[[], str] = lambda: "") -> None:
    """Fail unless the condition comes true in time. `found` can add a sentence on how things stand then."""
    if not wait_until(condition, seconds):
        raise AssertionError(f"Waited {seconds:.3g} s for {what}. {found()}".rstrip())


def assert_never(condition: Condition, complaint: str, seconds: float, until: Condition = lambda: False) -> None:
    """Fail if the condition comes true in this time. `until` can end the watch sooner."""
    for _ in _polls(seconds):
        is_last = until()
        if condition():
            raise AssertionError(complaint)
        if is_last:
            return


class BackgroundCall(Generic[T]):
    """A call that runs beside the check, on a thread that cannot keep the process alive."""

    def __init__(self, call: Callable[[], T], what: str, seconds: float) -> None:
        self._what = what
        self._seconds = seconds
        self._future: Future[T] = Future()
        threading.Thread(target=self._run, args=(call,), daemon=True).start()

    def _run(self, call: Callable[[], T]) -> None:
        try:
            self._future.set_result(call())
        except BaseException as error:
            self._future.set_exception(error)

    @property
    def done(self) -> bool:
        return self._future.done()

    def result(self, seconds: float | None = None) -> T:
        seconds = self._seconds if seconds is None else seconds
        if not wait([self._future], seconds).done:
            raise AssertionError(f"Waited {seconds:.3g} s for {self._what} to end.")
        return self._future.result()
