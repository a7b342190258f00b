"""What videos say about who is who: a track is one person, and two tracks on screen together are two."""

import numpy as np

from tisc_desktop.library.database import Library

_VIEWS = """WITH views AS MATERIALIZED (
    SELECT face_id, track_id FROM faces JOIN members ON face_id = faces.id
    WHERE track_id IS NOT NULL AND state NOT IN ('ignored', 'not_a_face'))"""


def same_person(library: Library) -> np.ndarray:
    """Rows of two ids: every pair of visible faces in one track."""
    return _pairs(
        library,
        """SELECT one.face_id, other.face_id FROM views AS one JOIN views AS other USING (track_id)
           WHERE one.face_id < other.face_id""",
    )


def different_people(library: Library) -> np.ndarray:
    """Rows of two ids: every pair of visible faces whose tracks were on screen together."""
    return _pairs(
        library,
        """SELECT one.face_id, other.face_id FROM tracks AS early
           JOIN tracks AS late ON late.video_id = early.video_id
               AND late.first_time BETWEEN early.first_time AND early.last_time
               AND (late.first_time, late.id) > (early.first_time, early.id)
           JOIN views AS one ON one.track_id = early.id JOIN views AS other ON other.track_id = late.id""",
    )


def _pairs(library: Library, query: str) -> np.ndarray:
    return np.array(library.rows(f"{_VIEWS} {query} ORDER BY 1, 2"), int).reshape(-1, 2)
