import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tisc_desktop.library import backups, queries


def unpack(root):
    """What the released version left on a user's disk: see make_library.py."""
    with zipfile.ZipFile(Path(__file__).with_name("version_1.zip")) as archive:
        archive.extractall(root)
    path = root / "album.tisc"
    (backup,) = backups.available(path)
    for file in (path, backup.path):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute("UPDATE folders SET path = ?", (os.fsencode(root / "photos"),))
    expected = json.loads((root / "expected.json").read_text())
    return SimpleNamespace(
        path=path,
        backup=backup.path,
        photos=root / "photos",
        export=root / "export",
        after=expected["after"],
        now=expected["now"],
        at_backup=expected["backup"],
    )


@pytest.fixture
def released(tmp_path):
    return unpack(tmp_path / "released")


def picture_of(library):
    face_ids = library.column("SELECT face_id FROM members ORDER BY face_id")
    return {
        str(face.id): [
            face.group_id and queries.label(library, face.group_id),
            face.state,
            face.green_by_hand,
        ]
        for face in queries.faces(library, face_ids)
    }


def version_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]
