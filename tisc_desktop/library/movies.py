"""What the library knows for a face movie."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.library import queries
from tisc_desktop.library.database import Library


class Edits(NamedTuple):
    """The user's changes to the automatic choice, which goes on following the library."""

    dropped: frozenset[int] = frozenset()
    added: frozenset[int] = frozenset()

    def dropping(self, face_ids: Collection[int]) -> "Edits":
        return Edits(self.dropped.union(face_ids), self.added.difference(face_ids))

    def adding(self, face_ids: Collection[int]) -> "Edits":
        return Edits(self.dropped.difference(face_ids), self.added.union(face_ids))


def edits(library: Library, group_id: int) -> Edits:
    return Edits(*map(frozenset, library.setting(f"movie {group_id}", [])))


def save_edits(library: Library, group_id: int, changed: Edits) -> None:
    library.set_setting(f"movie {group_id}", [sorted(face_ids) for face_ids in changed])


def is_own_file(library: Library, path: Path) -> bool:
    """Whether a scan has met this file."""
    return any(
        library.value(
            """SELECT 1 FROM files WHERE folder_id = ? AND NOT missing
               AND CAST(path AS TEXT) = CAST(? AS TEXT) COLLATE NOCASE""",
            (folder.id, os.fsencode(path.relative_to(folder.path).as_posix())),
        )
        for folder in queries.folders(library)
        if path.is_relative_to(folder.path)
    )
