"""Bound the memory of decodes that run side by side."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import ClassVar


class PixelBudget:
    # A worker process puts a request to its parent here, since its own budget knows nothing of the others.
    among_processes: ClassVar[Callable[[int], AbstractContextManager[object]]] = nullcontext

    def __init__(self, pixels: int) -> None:
        self._total = self._free = pixels
        self._changed = threading.Condition()
        self._queue = threading.Lock()

    @contextmanager
    def reserve(self, pixels: int) -> Iterator[None]:
        """Wait until there is room. A photo larger than the whole budget runs alone."""
        share = min(pixels, self._total)
        # Holding the queue while waiting stops small photos from overtaking a large one for ever.
        with self._queue, self._changed:
            self._changed.wait_for(lambda: self._free >= share)
            self._free -= share
        try:
            with PixelBudget.among_processes(pixels):
                yield
        finally:
            with self._changed:
                self._free += share
                self._changed.notify_all()
