"""Run a scan's work on every core, and take the results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

import cv2

from tisc_desktop.errors import Cancelled

Context = TypeVar("Context")
Result = TypeVar("Result")

_MOST_WORKERS = 16  # Each may need 50 MB.
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 0.5


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Threads will do, since decoders, detectors and networks all release the GIL."""

    def __init__(self, tick: Callable[[], None]) -> None:
        self._tick = tick
        self._stopping = threading.Event()
        workers = min(core_count(), _MOST_WORKERS)
        self._executor = ThreadPoolExecutor(workers, thread_name_prefix="scan")
        self._ahead = 8 * workers
        self._opencv_threads = cv2.getNumThreads()

    def __enter__(self) -> Self:
        cv2.setNumThreads(1)  # The cores are taken already.
        return self

    def __exit__(self, *exception: object) -> None:
        """Wait for the workers, but not for one that is deep in decoding a huge file."""
        self._stopping.set()
        closing = threading.Thread(target=self._executor.shutdown, kwargs={"cancel_futures": True})
        closing.start()
        closing.join(_GRACE_SECONDS)
        if not closing.is_alive():
            cv2.setNumThreads(self._opencv_threads)

    def checkpoint(self) -> None:
        """For the workers to call."""
        if self._stopping.is_set():
            raise Cancelled

    def in_order(
        self, work: Iterable[tuple[Context, Callable[[], Result]]]
    ) -> Iterator[tuple[Context, Future[Result]]]:
        """Each piece of work, finished. Their order is what makes face ids the same on every machine."""
        running: deque[tuple[Context, Future[Result]]] = deque()
        for context, function in work:
            running.append((context, self._executor.submit(function)))
            while running and (len(running) >= self._ahead or running[0][1].done()):
                yield self._finished(*running.popleft())
        while running:
            yield self._finished(*running.popleft())

    def _finished(self, context: Context, future: Future[Result]) -> tuple[Context, Future[Result]]:
        self._tick()
        while not (future.done() or wait([future], _TICK_SECONDS).done):
            self._tick()
        return context, future
