"""The folders, files and photos that scans keep track of."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.library.database import Library, id_list
from tisc_desktop.records import FacesMode

_GROUPING_DUE = "grouping_due"
_HAS_FILE = "EXISTS (SELECT 1 FROM files AS live WHERE live.photo_id = {} AND NOT live.missing)"


class KnownFile(NamedTuple):
    id: int
    stamp: str
    photo_id: int | None


class KnownPhoto(NamedTuple):
    id: int
    width: int
    height: int
    scanned_with: str


def add_folder(library: Library, path: Path, faces_mode: FacesMode, names_from_folders: bool) -> int:
    return int(
        library.value(
            """INSERT INTO folders (path, faces_mode, names_from_folders) VALUES (:path, :mode, :names)
               ON CONFLICT (path) DO UPDATE SET faces_mode = :mode, names_from_folders = :names
               RETURNING id""",
            {"path": os.fsencode(path), "mode": str(faces_mode), "names": names_from_folders},
        )
    )


def set_offline(library: Library, folder_id: int, offline: bool) -> None:
    library.execute("UPDATE folders SET offline = ? WHERE id = ?", (offline, folder_id))


def move_folder(library: Library, old_id: int, new_id: int) -> None:
    """Hand a folder's files to the entry for its new place."""
    with library.transaction():
        library.execute("UPDATE files SET folder_id = ? WHERE folder_id = ?", (new_id, old_id))
        library.execute("DELETE FROM folders WHERE id = ?", (old_id,))


def files(library: Library, folder_id: int, *, missing: bool = False) -> dict[str, KnownFile]:
    rows = library.rows(
        "SELECT path, id, stamp, photo_id FROM files WHERE folder_id = ? AND missing = ? ORDER BY id",
        (folder_id, missing),
    )
    return {os.fsdecode(row[0]): KnownFile(*row[1:]) for row in rows}


def readable_photo_at(library: Library, folder_id: int, below: str) -> int | None:
    return library.value(
        "SELECT photo_id FROM files WHERE folder_id = ? AND path = ? AND NOT missing AND problem IS NULL",
        (folder_id, os.fsencode(below)),
    )


def mark_missing(library: Library, file_ids: Iterable[int]) -> None:
    library.execute(
        "UPDATE files SET missing = 1 WHERE id IN (SELECT value FROM json_each(?))", (id_list(file_ids),)
    )


def record_file(
    library: Library,
    folder_id: int,
    below: str,
    stamp: str,
    photo_id: int | None,
    *,
    companion: bool = False,
    problem: str | None = None,
) -> None:
    """Say what a path holds now. The photo that it held before keeps it as a missing file."""
    values = {"folder": folder_id, "path": os.fsencode(below), "photo": photo_id}
    here = "folder_id = :folder AND path = :path AND NOT missing"
    library.execute(f"UPDATE files SET missing = 1 WHERE {here} AND photo_id IS NOT :photo", values)
    library.execute(
        """INSERT INTO files (folder_id, path, stamp, photo_id, companion, problem)
           VALUES (:folder, :path, :stamp, :photo, :companion, :problem)
           ON CONFLICT (folder_id, path) WHERE NOT missing AND NOT frame
           DO UPDATE SET stamp = :stamp, companion = :companion, problem = :problem""",
        values | {"stamp": stamp, "companion": companion, "problem": problem},
    )


def photo_with_hash(library: Library, content_hash: str) -> KnownPhoto | None:
    return _photo(library, "content_hash", content_hash)


def photo(library: Library, photo_id: int | None) -> KnownPhoto | None:
    return _photo(library, "id", photo_id)


def _photo(library: Library, column: str, value: object) -> KnownPhoto | None:
    rows = library.rows(f"SELECT id, width, height, scanned_with FROM photos WHERE {column} = ?", (value,))
    return KnownPhoto(*rows[0]) if rows else None


def has_own_file(library: Library, photo_id: int, *, besides: str) -> bool:
    """Whether a readable file still holds the photo, leaving aside `besides` and its RAW or JPEG twin."""
    paths = library.column(
        "SELECT path FROM files WHERE photo_id = ? AND NOT missing AND NOT companion AND problem IS NULL",
        (photo_id,),
    )
    stem, _, suffix = besides.lower().rpartition(".")
    others = (os.fsdecode(path).lower().rpartition(".") for path in paths)
    return any(other_stem != stem or other_suffix == suffix for other_stem, _, other_suffix in others)


def save_photo(
    library: Library,
    photo_id: int | None,
    content_hash: str,
    size: tuple[int, int],
    taken_at: str | None,
    scanned_with: str,
) -> int:
    """Add a photo, or bring the one with this id up to date."""
    return int(
        library.value(
            """INSERT INTO photos (id, content_hash, width, height, taken_at, scanned_with)
               VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
               SET (content_hash, width, height, taken_at, scanned_with) = (excluded.content_hash,
                   excluded.width, excluded.height, excluded.taken_at, excluded.scanned_with)
               RETURNING id""",
            (photo_id, content_hash, *size, taken_at, scanned_with),
        )
    )


def settle(library: Library) -> int:
    """Hide the faces of photos that have no file, and show those that have one again. Returns how many."""
    shown = f"(NOT retired AND {_HAS_FILE.format('faces.photo_id')})"
    face_ids = library.column(f"SELECT id FROM faces WHERE present != {shown}")
    for first in range(0, len(face_ids), 2000):
        with library.transaction():
            library.execute(
                f"UPDATE faces SET present = {shown} WHERE id IN (SELECT value FROM json_each(?))",
                (id_list(face_ids[first : first + 2000]),),
            )
            set_grouping_due(library, True)
    library.execute(
        f"DELETE FROM files WHERE missing AND (photo_id IS NULL OR {_HAS_FILE.format('files.photo_id')})"
    )
    return len(face_ids)


def totals(library: Library) -> tuple[int, int]:
    """How many photos and faces there are to see."""
    photos = library.value("SELECT count(DISTINCT photo_id) FROM files WHERE NOT missing")
    return photos, library.value("SELECT count(*) FROM members")


def grouping_due(library: Library) -> bool:
    """Whether faces have come, gone or changed since the last finished grouping."""
    return bool(library.setting(_GROUPING_DUE))


def set_grouping_due(library: Library, due: bool) -> None:
    library.set_setting(_GROUPING_DUE, due)
