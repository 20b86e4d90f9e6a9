"""Every wait of the suite has a limit, so a Host that hangs gets a verdict."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

T = TypeVar("T")

FIRST_PAUSE, LONGEST_PAUSE = 0.001, 0.015


def comes_true(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    pause = FIRST_PAUSE
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
    return True


def expect(condition: Callable[[], object], what: str, seconds: float) -> None:
    if not comes_true(condition, seconds):
        raise AssertionError(f"Waited {seconds:.3g} s for {what}.")


class Pending(Generic[T]):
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
