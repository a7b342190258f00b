"""Bound the memory of decodes that run side by side."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class PixelBudget:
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
            yield
        finally:
            with self._changed:
                self._free += share
                self._changed.notify_all()
