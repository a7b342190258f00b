"""What each source of tags last said, and what we last wrote: the base of the three-way merge."""

import hashlib
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.library.database import Library

BEING_WRITTEN = "being written"
# A condition on `faces`. No detector finds such a face again, so a scan has to keep it.
MADE_BY_A_REGION = "(origin = 'tag' AND EXISTS (SELECT 1 FROM tag_regions WHERE face_id = faces.id))"
_REGION = "x, y, w, h, name, face_id, stale, added_here, named_here, replaced_name"
_BY_FILE = ("tag_sources", "tag_regions", "written_keywords")

Place = tuple[int, str]  # A file's key, and a kind of source.


class KnownRegion(NamedTuple):
    """The table `tag_regions` explains the fields."""

    area: tuple[float, float, float, float]
    name: str | None
    face_id: int | None = None
    stale: bool = False
    added_here: bool = False
    named_here: bool = False
    replaced_name: str | None = None


def file_key(path: Path) -> int:
    """Rows outlast their file and its folder, so they don't hold its path."""
    return int.from_bytes(hashlib.sha256(os.fsencode(path)).digest()[:8], signed=True)


def file_id(library: Library, folder_id: int, below: str) -> int | None:
    return library.value(
        "SELECT id FROM files WHERE folder_id = ? AND path = ? AND NOT missing AND NOT frame",
        (folder_id, os.fsencode(below)),
    )


def pictures_of(library: Library, photo_id: int) -> list[str]:
    """Texts that change when the photo's pixels do, the best first. Format 1 kept no hash of them."""
    patch = library.value(
        """SELECT jpeg FROM faces JOIN patches ON face_id = id WHERE photo_id = ?
           ORDER BY retired, id LIMIT 1""",
        (photo_id,),
    )
    hashes = library.column("SELECT picture_hash FROM photos WHERE id = ?", (photo_id,))
    return [*(one[:16] for one in hashes if one), f"patch {zlib.crc32(patch or b'')}"]


def sources(library: Library, photo_id: int) -> dict[Place, str]:
    """Each with the picture on which it was last read."""
    rows = library.rows("SELECT file, kind, picture FROM tag_sources WHERE photo_id = ?", (photo_id,))
    return {(file, kind): picture for file, kind, picture in rows}


def regions(library: Library, photo_id: int | None) -> dict[Place, list[KnownRegion]]:
    found = defaultdict(list)
    for file, kind, *row in library.rows(
        f"SELECT file, kind, {_REGION} FROM tag_regions WHERE photo_id = ? ORDER BY rowid", (photo_id,)
    ):
        found[file, kind].append(_region(row))
    return dict(found)


def regions_of_other_photos(library: Library, photo_id: int | None, file: int) -> list[KnownRegion]:
    """Those drawn on the pictures that this path held before."""
    rows = library.rows(
        f"SELECT {_REGION} FROM tag_regions WHERE file = ? AND photo_id IS NOT ?", (file, photo_id)
    )
    return [_region(row)._replace(face_id=None, stale=True) for row in rows]


def _region(row: Sequence) -> KnownRegion:
    x, y, w, h, name, face_id, stale, added, named, replaced = row
    return KnownRegion((x, y, w, h), name, face_id, bool(stale), bool(added), bool(named), replaced)


def save_regions(library: Library, photo_id: int, place: Place, held: Iterable[KnownRegion]) -> None:
    library.execute(
        "DELETE FROM tag_regions WHERE photo_id = ? AND file = ? AND kind = ?", (photo_id, *place)
    )
    library.execute_many(
        f"INSERT INTO tag_regions (photo_id, file, kind, {_REGION}) VALUES ({', '.join('?' * 13)})",
        [(photo_id, *place, *region.area, *region[1:]) for region in held],
    )


def save_source(library: Library, photo_id: int, place: Place, picture: str | None) -> None:
    """With None, the source has gone."""
    library.execute(
        "DELETE FROM tag_sources WHERE photo_id = ? AND file = ? AND kind = ?", (photo_id, *place)
    )
    if picture is not None:
        library.execute("INSERT INTO tag_sources VALUES (?, ?, ?, ?)", (photo_id, *place, picture))


def follow_move(library: Library, photo_id: int, old_file: int, new_file: int) -> None:
    for table in _BY_FILE:
        library.execute(
            f"UPDATE OR REPLACE {table} SET file = ? WHERE photo_id = ? AND file = ?",
            (new_file, photo_id, old_file),
        )


def written_keywords(library: Library, photo_id: int, file: int | None = None) -> set[tuple[str, str]]:
    """Each as its field and the name, for one of the photo's files or for all."""
    return set(
        library.rows(
            "SELECT field, name FROM written_keywords WHERE photo_id = ? AND file = coalesce(?, file)",
            (photo_id, file),
        )
    )


def save_keywords(library: Library, photo_id: int, file: int, keywords: Iterable[tuple[str, str]]) -> None:
    library.execute("DELETE FROM written_keywords WHERE photo_id = ? AND file = ?", (photo_id, file))
    library.execute_many(
        "INSERT INTO written_keywords VALUES (?, ?, ?, ?)", [(photo_id, file, *one) for one in keywords]
    )


def photos_written_to(library: Library) -> set[int]:
    return set(
        library.column(
            """SELECT photo_id FROM tag_regions WHERE added_here OR named_here
               UNION SELECT photo_id FROM written_keywords UNION SELECT photo_id FROM format_1_photos"""
        )
    )


def has_format_1_mark(library: Library, photo_id: int | None) -> bool:
    """Whether only format 1 has read the photo's tags."""
    return bool(library.value("SELECT 1 FROM format_1_photos WHERE photo_id = ?", (photo_id,)))


def take_format_1_mark(library: Library, photo_id: int) -> bool:
    return bool(library.execute("DELETE FROM format_1_photos WHERE photo_id = ?", (photo_id,)))


def retire_if_only_a_region_made_it(library: Library, face_id: int) -> None:
    library.execute(
        """UPDATE faces SET retired = 1, present = 0 WHERE id = :face AND origin = 'tag' AND NOT EXISTS (
               SELECT 1 FROM tag_regions WHERE face_id = :face AND NOT added_here
               UNION ALL SELECT 1 FROM assignments WHERE face_id = :face
               UNION ALL SELECT 1 FROM hand_boxes WHERE face_id = :face
               UNION ALL SELECT 1 FROM separations WHERE :face IN (face_id, other_face_id))""",
        {"face": face_id},
    )


def copy_with_face(library: Library, original_id: int, face_id: int) -> None:
    """One of a photo's copies was edited, and has become a photo of its own with a copy of this face."""
    values = {"original": original_id, "face": face_id}
    for key, face in (("old", original_id), ("new", face_id)):
        values[key] = library.value("SELECT photo_id FROM faces WHERE id = ?", (face,))
    for statement in (
        """imported_names SELECT :face, confirmed, name, group_id, stands, only_confirms
           FROM imported_names WHERE face_id = :original""",
        f"""tag_regions SELECT :new, file, kind, {_REGION.replace("face_id", ":face")}
            FROM tag_regions WHERE face_id = :original""",
        "tag_sources SELECT :new, file, kind, picture FROM tag_sources WHERE photo_id = :old",
        "written_keywords SELECT :new, file, field, name FROM written_keywords WHERE photo_id = :old",
        "format_1_photos SELECT :new FROM format_1_photos WHERE photo_id = :old",
        "chosen_dates SELECT :new, taken_at, precision FROM chosen_dates WHERE photo_id = :old",
    ):
        library.execute(f"INSERT INTO {statement} ON CONFLICT DO NOTHING", values)


def picasa_contact(library: Library, contact: str) -> str | None:
    return library.value("SELECT name FROM picasa_contacts WHERE id = ?", (contact,))


def save_picasa_contacts(library: Library, names: Mapping[str, str]) -> None:
    """The next scan reads the photos that Picasa knows again."""
    library.execute_many("INSERT OR REPLACE INTO picasa_contacts VALUES (?, ?)", names.items())
    library.execute(
        """UPDATE files SET stamp = stamp || ' stale'
           WHERE photo_id IN (SELECT photo_id FROM tag_regions WHERE kind = 'picasa')"""
    )
