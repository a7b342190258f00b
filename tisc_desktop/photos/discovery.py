"""Find the photos below a folder, without opening any."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.photos.formats import DEVELOPED_SUFFIXES, PHOTO_SUFFIXES, RAW_SUFFIXES, split_suffix
from tisc_desktop.photos.metadata import Beside, files_beside

# Bins, snapshots and thumbnail stores whose names, unlike most, don't start with a dot.
_PASSED_OVER = frozenset(
    {
        *("$recycle.bin", "recycler", "recycled", "system volume information"),
        *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb"),
        *("__macosx", "lost+found", "network trash folder"),
    }
)
_LIGHTROOM_PREVIEWS = ".lrdata"
_APPLE_LIBRARY, _APPLE_ORIGINALS = ".photoslibrary", ("originals", "masters")
_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS
_MACOS_PLACEHOLDER = 0x40000000  # SF_DATALESS
_ICLOUD_STUB = ".icloud"


class FoundFile(NamedTuple):
    stamp: str  # Changes with the file or its sidecars.
    beside: Beside
    in_cloud: bool = False  # Reading it would download it.
    developed: str | None = None  # For a RAW file, the JPEG beside it.


@dataclass
class Listing:
    """Paths are below the folder, with '/'. The folder itself is ''."""

    files: dict[str, FoundFile] = field(default_factory=dict)
    stubs: set[str] = field(default_factory=set)  # In iCloud, from where only the Finder can fetch them.
    unreadable: dict[str, str] = field(default_factory=dict)  # Folders, with the cause.


def list_photos(root: Path, *, other_roots: Iterable[Path], marker: str, tick: Callable[[], None]) -> Listing:
    """Pass over `other_roots`, which are listed in their own right, and subfolders that hold `marker`."""
    listing = Listing()
    real_root = Path(os.path.realpath(root))
    # A link to a folder above the root is a loop too, and would take in everything beside it.
    seen = {os.path.realpath(other) for other in other_roots} | set(map(str, (real_root, *real_root.parents)))
    # Links come last, so that a folder that can be reached both ways gets its own name.
    folders = [("", str(real_root))]
    links: list[tuple[str, str]] = []
    while folders or links:
        tick()
        below, real = folders.pop() if folders else links.pop(0)
        if below and real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(real) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            listing.unreadable[below] = f"The folder can't be opened: {error.strerror}."
            continue
        if below and any(entry.name == marker for entry in entries):
            continue
        prefix = f"{below}/" if below else ""
        _add_files(listing, prefix, entries, tick)
        for entry in reversed(entries):
            if _is_album(entry, below):
                if entry.is_symlink() or getattr(entry.stat(), "st_reparse_tag", None):
                    links.append((prefix + entry.name, os.path.realpath(entry)))
                else:
                    folders.append((prefix + entry.name, entry.path))
    return listing


def _is_album(entry: os.DirEntry[str], parent: str) -> bool:
    try:
        if not entry.is_dir():
            return False
        entry.stat()
    except OSError:  # A link to itself, or to somewhere forbidden.
        return False
    name = entry.name.lower()
    if parent.endswith(_APPLE_LIBRARY):
        return name in _APPLE_ORIGINALS
    return not (name.startswith(".") or name in _PASSED_OVER or name.endswith(_LIGHTROOM_PREVIEWS))


def _add_files(
    listing: Listing, prefix: str, entries: list[os.DirEntry[str]], tick: Callable[[], None]
) -> None:
    by_name = {entry.name: entry for entry in entries}
    photos, developed = {}, {}
    for entry in entries:
        tick()
        stem, suffix = split_suffix(entry.name)
        if entry.name.startswith("."):
            if suffix == _ICLOUD_STUB and split_suffix(stem)[1] in PHOTO_SUFFIXES:
                listing.stubs.add(prefix + stem[1:])
        elif suffix in PHOTO_SUFFIXES and (stat := _stat_of_file(entry)):
            photos[entry.name] = stat
            developed[stem.lower(), suffix] = prefix + entry.name
    beside = files_beside(by_name, photos)
    for name, stat in photos.items():
        stem, suffix = split_suffix(name.lower())
        twin = None
        if suffix in RAW_SUFFIXES:
            twin = next(filter(None, (developed.get((stem, other)) for other in DEVELOPED_SUFFIXES)), None)
        stats = filter(None, [stat, *(_stat_of_file(by_name[other]) for other in beside[name].stamped)])
        stamp = "+".join(f"{one.st_size}@{one.st_mtime_ns}" for one in stats)
        listing.files[prefix + name] = FoundFile(stamp, beside[name], is_placeholder(stat), twin)


def _stat_of_file(entry: os.DirEntry[str]) -> os.stat_result | None:
    try:
        return entry.stat() if entry.is_file() else None
    except OSError:
        return None


def is_placeholder(stat: os.stat_result) -> bool:
    return bool(
        getattr(stat, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(stat, "st_flags", 0) & _MACOS_PLACEHOLDER
    )
