"""Cut the exported images from their photos, on every core and in bounded memory."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path

from tisc_desktop.errors import UserError
from tisc_desktop.export import crops
from tisc_desktop.export.manifest import ManifestEntry
from tisc_desktop.export.options import ExportOptions
from tisc_desktop.jobs.scan.pool import core_count
from tisc_desktop.photos.decode import decode
from tisc_desktop.photos.failures import UnreadablePhoto
from tisc_desktop.photos.fingerprint import content_hash

# Pixels of the photos under way, and of their images. One photo is admitted whatever its size.
_PIXELS_AT_ONCE = 100_000_000
_PATIENCE_SECONDS = 0.2

# The file of each entry, or the reason why the photo gave none.
Outcome = list[bytes] | str


def rendered(
    entries: Iterable[ManifestEntry], options: ExportOptions, waiting: Callable[[], None]
) -> Generator[tuple[list[ManifestEntry], Outcome], None, None]:
    """Each photo's entries with their outcome. `waiting` is called often, and may raise to stop the work."""
    by_photo = defaultdict(list)
    for entry in entries:
        by_photo[entry.photo.id].append(entry)
    queue = deque(by_photo.values())
    workers = core_count()
    running: deque[tuple[list[ManifestEntry], Future[Outcome]]] = deque()
    pixels, stopped = 0, threading.Event()

    hash_of = cache(content_hash)  # A video is read once, however many frames it gives.

    def cost(batch: list[ManifestEntry]) -> int:
        return batch[0].photo.width * batch[0].photo.height + len(batch) * options.side**2

    pool = ThreadPoolExecutor(workers, thread_name_prefix="export")
    try:
        while queue or running:
            while (
                queue
                and len(running) < 4 * workers
                and (not running or pixels + cost(queue[0]) <= _PIXELS_AT_ONCE)
            ):
                batch = queue.popleft()
                pixels += cost(batch)
                running.append((batch, pool.submit(_render, batch, options, stopped, hash_of)))
            waiting()
            if wait([running[0][1]], _PATIENCE_SECONDS).done:
                batch, future = running.popleft()
                pixels -= cost(batch)
                yield batch, future.result()
    finally:
        # Workers write nothing, so a cancel needn't wait for a long decode.
        stopped.set()
        pool.shutdown(wait=not running, cancel_futures=True)


def _render(
    entries: list[ManifestEntry],
    options: ExportOptions,
    stopped: threading.Event,
    hash_of: Callable[[Path], str],
) -> Outcome:
    photo = entries[0].photo
    try:
        if not os.path.lexists(photo.path):
            return "The photo is offline, or was moved since the last scan."
        if hash_of(photo.path) != photo.content_hash:
            return "The photo was changed since the last scan."
        pixels = decode(photo.path, time=photo.time).pixels
    except UnreadablePhoto as error:
        return error.cause
    except MemoryError:
        raise UserError(f"There is not enough memory to export from {photo.path}.") from None
    return [
        crops.encode(crops.render(pixels, entry.transform, options), options)
        for entry in entries
        if not stopped.is_set()
    ]
