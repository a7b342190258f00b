"""Read the files of a plan, and save what they hold in short transactions."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from tisc_desktop.errors import Cancelled
from tisc_desktop.faces.matching import pair_up
from tisc_desktop.faces.models import Models
from tisc_desktop.jobs.scan.examination import Earlier, Identity, PhotoScan, examine, identify
from tisc_desktop.jobs.scan.plan import PlannedFile
from tisc_desktop.jobs.scan.pool import Pool
from tisc_desktop.jobs.tags.reconcile import expected_faces, reconcile
from tisc_desktop.library import catalog, face_store, queries
from tisc_desktop.library.catalog import KnownPhoto
from tisc_desktop.library.database import Library
from tisc_desktop.photos import tags
from tisc_desktop.photos.failures import UnreadablePhoto
from tisc_desktop.progress import Progress, Step
from tisc_desktop.records import FacesMode

_SAVE_EVERY_SECONDS = 0.5
_SAVE_EVERY_FILES = 200
_REPORT_EVERY_SECONDS = 0.05

_log = logging.getLogger(__name__)


@dataclass
class _Item:
    entry: PlannedFile
    identity: Identity | None = None
    failure: UnreadablePhoto | None = None
    scan: PhotoScan | None = None


class Reader:
    def __init__(
        self, library: Library, models: Models, progress: Progress, after_saving: Callable[[int, int], None]
    ) -> None:
        self.examined = 0
        self.changed = False
        self._library, self._models = library, models
        self._progress, self._after_saving = progress, after_saving
        self._pool = Pool(self._tick)
        self._done = self._total = 0
        self._reported_at = self._saved_at = 0.0
        self._unsaved: list[_Item] = []
        self._under_way: set[str] = set()
        self._postponed: list[PlannedFile] = []
        self._last_round = False

    def read(self, entries: list[PlannedFile]) -> None:
        """Edits wait until the end: only then is it known that the old content didn't merely move."""
        tags.initialise()
        self._total = len(entries)
        with self._pool:
            self._round([entry for entry in entries if not entry.developed])
            self._last_round = True
            self._round(self._postponed)
            self._round(self._link_companions([entry for entry in entries if entry.developed]))
        self._progress(Step("Finding faces", self._total, self._total))

    def _round(self, entries: list[PlannedFile]) -> None:
        self._postponed, self._under_way = [], set()
        self._saved_at = time.monotonic()
        identified = self._pool.in_order(
            (entry, partial(identify, entry.path, entry.beside)) for entry in entries
        )
        try:
            for item, future in self._pool.in_order(self._examinations(identified)):
                if failure := _failure(item.entry, future):
                    item.failure = failure
                else:
                    item.scan = future.result()
                self._unsaved.append(item)
                overdue = time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS
                if overdue or len(self._unsaved) >= _SAVE_EVERY_FILES:
                    self._save()
                    self._after_saving(self.examined, self._total - self._done)
        except (Cancelled, KeyboardInterrupt):
            self._save()
            raise
        self._save()

    def _examinations(
        self, identified: Iterator[tuple[PlannedFile, Future[Identity]]]
    ) -> Iterator[tuple[_Item, Callable[[], PhotoScan | None]]]:
        for entry, future in identified:
            if failure := _failure(entry, future):
                yield _Item(entry, failure=failure), _nothing
            else:
                yield _Item(entry, future.result()), self._examination(entry, future.result())

    def _examination(self, entry: PlannedFile, identity: Identity) -> Callable[[], PhotoScan | None]:
        photo = catalog.photo_with_hash(self._library, identity.content_hash)
        if not self._last_round and (
            identity.content_hash in self._under_way or (entry.earlier_photo_id and not photo)
        ):
            return _nothing
        if photo and self._is_current(photo, entry, identity):
            return _nothing
        self._under_way.add(identity.content_hash)
        earlier = None
        if before := photo or catalog.photo(self._library, entry.earlier_photo_id):
            faces = face_store.faces_of(self._library, before.id)
            patches = queries.patches(self._library, [face.id for face in faces])
            earlier = Earlier(
                (before.width, before.height),
                [(face, patches[face.id]) for face in faces],
                face_store.forgotten_boxes(self._library, before.id),
                edited=photo is None,
            )
        mode, expected = entry.folder.faces_mode, expected_faces(self._library, identity.metadata)
        return partial(examine, entry.path, self._models, mode, expected, earlier, self._pool.checkpoint)

    def _is_current(self, photo: KnownPhoto, entry: PlannedFile, identity: Identity) -> bool:
        """Whether the stored faces are those that examining this file would give."""
        if photo.scanned_with != entry.scanned_with:
            return False
        expected = expected_faces(self._library, identity.metadata)
        if not expected:
            return True
        boxes = [face.box for face in face_store.faces_of(self._library, photo.id) if face.in_view]
        boxes += face_store.forgotten_boxes(self._library, photo.id)
        if entry.folder.faces_mode != FacesMode.ALL:
            return bool(boxes)
        return len(pair_up([tag.box for tag in expected], boxes)) == len(expected)

    def _save(self) -> None:
        items, self._unsaved = self._unsaved, []
        if items:
            with self._library.transaction():
                for item in items:
                    self._save_item(item)
        self._saved_at = time.monotonic()

    def _save_item(self, item: _Item) -> None:
        library, entry, identity = self._library, item.entry, item.identity
        if item.failure or identity is None:
            assert item.failure
            # Without a stamp the file is tried again, which a passing fault calls for.
            stamp = entry.stamp if item.failure.lasting else ""
            photo_id = entry.earlier_photo_id if entry.file_id else None
            catalog.record_file(
                library, entry.folder.id, entry.below, stamp, photo_id, problem=item.failure.cause
            )
            self.changed |= item.failure.lasting or entry.file_id is None
            self._done += 1
            return
        photo = catalog.photo_with_hash(library, identity.content_hash)
        if item.scan and not (photo and self._is_current(photo, entry, identity)):
            photo_id = self._save_scan(entry, identity, item.scan, photo)
        elif photo and (self._last_round or self._is_current(photo, entry, identity)):
            photo_id = photo.id
        else:
            if entry.file_id and not photo:
                catalog.mark_missing(library, [entry.file_id])
            self._postponed.append(entry)
            return
        catalog.record_file(library, entry.folder.id, entry.below, entry.stamp, photo_id)
        reconcile(library, photo_id, entry.folder, entry.below, identity.metadata, entry.folder_name)
        self.changed = True
        self._done += 1

    def _save_scan(
        self, entry: PlannedFile, identity: Identity, scan: PhotoScan, photo: KnownPhoto | None
    ) -> int:
        library, header = self._library, identity.header
        photo_id = photo.id if photo else None
        if not photo and scan.same_photo and entry.earlier_photo_id:
            catalog.mark_missing(library, filter(None, [entry.file_id]))
            if not catalog.has_own_file(library, entry.earlier_photo_id, besides=entry.below):
                photo_id = entry.earlier_photo_id
        size = header.width, header.height
        photo_id = catalog.save_photo(
            library, photo_id, identity.content_hash, size, scan.taken_at, entry.scanned_with
        )
        face_store.replace_faces(library, photo_id, scan.faces, scan.forgotten, edited=photo is None)
        catalog.set_grouping_due(library, True)
        self.examined += 1
        return photo_id

    def _link_companions(self, raws: list[PlannedFile]) -> list[PlannedFile]:
        """Join RAW files to their JPEGs' photos unread. Returns those whose JPEG is unreadable."""
        library, alone = self._library, []
        for first in range(0, len(raws), _SAVE_EVERY_FILES):
            self._tick()
            with library.transaction():
                for raw in raws[first : first + _SAVE_EVERY_FILES]:
                    if photo_id := catalog.readable_photo_at(library, raw.folder.id, raw.developed or ""):
                        catalog.record_file(
                            library, raw.folder.id, raw.below, raw.stamp, photo_id, companion=True
                        )
                        self.changed = True
                        self._done += 1
                    else:
                        alone.append(raw)
        return alone

    def _tick(self) -> None:
        if time.monotonic() - self._reported_at > _REPORT_EVERY_SECONDS:
            self._reported_at = time.monotonic()
            self._progress(Step("Finding faces", self._done + len(self._unsaved), self._total))


def _failure(entry: PlannedFile, future: Future[Any]) -> UnreadablePhoto | None:
    """One odd photo never stops a scan, even if the fault is ours."""
    error = future.exception()
    if error is None or isinstance(error, UnreadablePhoto):
        return error
    _log.info("Scanning %s failed", entry.path, exc_info=error)
    cause = f"Finding its faces failed unexpectedly ({type(error).__name__})."
    return UnreadablePhoto(entry.path, cause, lasting=False)


def _nothing() -> None:
    """The work for a file that needs no examining, which keeps its place in the order."""
