"""Checking many packages: on every core when that pays, in the same order, with a progress bar on a terminal."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 20
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize
_PROGRESS_FROM = 50
# Forking costs milliseconds; where workers start afresh, each pays for the imports again.
_PACKAGES_PER_WORKER = 60 if sys.platform == "linux" else 300


class ParallelMap:
    """A stand-in for `map`. `jobs` is the number of processes, or None to choose."""

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = jobs

    def __call__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterable[Result]:
        workers = min(self._jobs or min(_cores(), len(items) // _PACKAGES_PER_WORKER), len(items), _MOST_WORKERS)
        results = _in_processes(work, items, workers) if workers > 1 else map(work, items)
        if len(items) < _PROGRESS_FROM or os.environ.get("CI") or not (sys.stderr and sys.stderr.isatty()):
            return results
        from tqdm import tqdm

        # Its monitor is a thread, and forking beside a thread is unsafe.
        tqdm.monitor_interval = 0
        return tqdm(results, total=len(items), desc="Checking", unit=" packages", delay=1, leave=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_processes(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    import multiprocessing
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    from seraph_validator.core.files.writing import signal_deferred

    # The first is done here, so that forked workers inherit the imports and the built validators.
    yield work(items[0])
    done = 1
    try:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(workers, context, initializer=_serve_parent)
        try:
            # A pool that is interrupted while it starts cannot be shut down.
            with signal_deferred(signal.SIGINT):
                results = pool.map(work, items[1:], chunksize=_CHUNK)
            for result in results:
                yield result
                done += 1
        finally:
            if done < len(items):
                for worker in multiprocessing.active_children():
                    worker.kill()
            pool.shutdown()
    except (BrokenExecutor, OSError, NotImplementedError):
        # Some sandboxes allow no processes, and a worker may be killed. The work still gets done.
        yield from map(work, items[done:])


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when the parent does, however it goes."""
    import multiprocessing
    import signal
    import threading

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
