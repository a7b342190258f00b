"""Compare the folders with the library, and list the files that have to be read."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.export import MARKER
from tisc_desktop.library import catalog, queries
from tisc_desktop.library.catalog import KnownFile
from tisc_desktop.library.database import Library
from tisc_desktop.photos.discovery import Listing, list_photos
from tisc_desktop.photos.metadata import VERSION, Beside
from tisc_desktop.records import Folder


class PlannedFile(NamedTuple):
    folder: Folder
    below: str
    stamp: str
    scanned_with: str
    folder_name: str | None  # For the main face, where names come from folders.
    file_id: int | None  # Its row, if it has one.
    earlier_photo_id: int | None  # What this path, or the RAW file beside it, held before.
    developed: str | None  # For a RAW file, the JPEG beside it.
    beside: Beside

    @property
    def path(self) -> Path:
        return self.folder.path / self.below


@dataclass
class Plan:
    entries: list[PlannedFile] = field(default_factory=list)
    cloud_only: int = 0
    offline: list[Path] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)  # Folders that can't be opened.
    changed: bool = False


def make_plan(library: Library, models_key: str, fetch_cloud_files: bool, tick: Callable[[], None]) -> Plan:
    """This also records which folders are offline, and which files have gone."""
    folders = queries.folders(library)
    roots = [folder.path for folder in folders]
    listings = {
        folder.id: list_photos(folder.path, other_roots=roots, marker=MARKER, tick=tick) for folder in folders
    }
    known = {folder.id: catalog.files(library, folder.id) for folder in folders}
    plan = Plan()
    for folder in folders:
        if new_id := _new_place(folder, known, listings):
            catalog.move_folder(library, folder.id, new_id)
            known[new_id] = known.pop(folder.id)
            plan.changed = True
    for folder in folders:
        if folder.id not in known:
            continue
        listing = listings[folder.id]
        offline = _is_offline(folder, listing, known[folder.id], roots)
        if offline != folder.offline:
            catalog.set_offline(library, folder.id, offline)
            plan.changed = True
        if offline:
            plan.offline.append(folder.path)
            continue
        plan.problems += [(folder.path / below, cause) for below, cause in listing.unreadable.items()]
        if gone := _gone(listing, known[folder.id]):
            catalog.mark_missing(library, gone)
            plan.changed = True
        lost = catalog.files(library, folder.id, missing=True)
        _add_entries(plan, folder, listing, known[folder.id], lost, models_key, fetch_cloud_files)
    return plan


def _new_place(
    folder: Folder, known: dict[int, dict[str, KnownFile]], listings: dict[int, Listing]
) -> int | None:
    """A newly added folder that holds every file of one that has vanished is that folder, renamed."""
    files = known[folder.id]
    if files and not os.path.lexists(folder.path):
        for other_id, other_files in known.items():
            there = listings[other_id].files
            if not other_files and all(
                below in there and (file.photo_id is None or file.stamp.startswith(there[below].stamp))
                for below, file in files.items()
            ):
                return other_id
    return None


def _is_offline(folder: Folder, listing: Listing, known: dict[str, KnownFile], roots: list[Path]) -> bool:
    """The mount point of an unplugged drive is often still there, and empty."""
    if listing.files or listing.stubs:
        return False
    inner = tuple(
        f"{root.relative_to(folder.path).as_posix()}/" for root in roots if folder.path in root.parents
    )
    had_photos = any(file.photo_id and not below.startswith(inner) for below, file in known.items())
    return had_photos or not os.path.isdir(folder.path)  # noqa: PTH112 - this one never raises


def _gone(listing: Listing, known: dict[str, KnownFile]) -> list[int]:
    unseen = tuple(f"{below}/" for below in listing.unreadable)
    return [
        file.id
        for below, file in known.items()
        if below not in listing.files and below not in listing.stubs and not below.startswith(unseen)
    ]


def _add_entries(
    plan: Plan,
    folder: Folder,
    listing: Listing,
    known: dict[str, KnownFile],
    lost: dict[str, KnownFile],
    models_key: str,
    fetch_cloud_files: bool,
) -> None:
    scanned_with = f"{models_key} {folder.faces_mode}"
    settings = f" {scanned_with}{' names' if folder.names_from_folders else ''} metadata {VERSION}"
    flat = not any("/" in below for below in listing.files)
    raw_of = {found.developed: below for below, found in listing.files.items() if found.developed}
    plan.cloud_only += len(listing.stubs - known.keys())
    for below, found in listing.files.items():
        twin = listing.files[found.developed] if found.developed else None
        stamp = found.stamp + settings + (f" beside {twin.stamp}" if twin else "")
        file = known.get(below)
        if file and file.stamp == stamp:
            continue
        if (found.in_cloud or (twin and twin.in_cloud)) and not fetch_cloud_files:
            plan.cloud_only += not twin
            continue
        name = None
        if folder.names_from_folders:
            name = folder.path.name if flat else below.rpartition("/")[0].rpartition("/")[2]
        before = (file, lost.get(below), known.get(raw_of.get(below, "")))
        earlier = next((one.photo_id for one in before if one and one.photo_id), None)
        file_id = file.id if file else None
        plan.entries.append(
            PlannedFile(
                folder, below, stamp, scanned_with, name, file_id, earlier, found.developed, found.beside
            )
        )
