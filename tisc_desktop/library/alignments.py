"""Which faces need aligning, and where alignment put them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tisc_desktop.geometry import GreenBox
from tisc_desktop.library.database import Library, id_list
from tisc_desktop.records import DetectorKind, Patch

_FACES = """faces JOIN members ON members.face_id = faces.id
            LEFT JOIN hand_boxes AS hand ON hand.face_id = faces.id"""
# Part of `aligned_with`, so that setting or resetting a box by hand makes the face's row stale.
_HAND_MARK = """coalesce(' ' || hand.green_x || ' ' || hand.green_y || ' ' || hand.green_size
                         || ' ' || hand.green_angle, '')"""


@dataclass(frozen=True)
class Unaligned:
    id: int
    patch: Patch
    start: GreenBox
    hand_box: GreenBox | None
    hand_mark: str
    built_in: bool  # Found by the built-in detector, whose boxes may be false.
    confidence: float
    landmarks: np.ndarray | None


@dataclass(frozen=True)
class Aligned:
    face: Unaligned
    grouping: np.ndarray  # 2×3, from face coordinates to photo coordinates.
    green: GreenBox
    error: float
    false_box: bool
    yaw: float | None


def stale_ids(library: Library, recipe: str, *, whole: bool) -> list[int]:
    """The whole images, or the other faces, that have no alignment by this recipe."""
    return library.column(
        f"""SELECT faces.id FROM {_FACES} LEFT JOIN alignments ON alignments.face_id = faces.id
            WHERE (origin = 'whole') = ? AND aligned_with IS NOT ? || {_HAND_MARK} ORDER BY faces.id""",
        (whole, recipe),
    )


def count(library: Library, *, whole: bool) -> int:
    return int(library.value(f"SELECT count(*) FROM {_FACES} WHERE (origin = 'whole') = ?", (whole,)))


def best_first(library: Library, *, whole: bool) -> list[int]:
    """Candidates for a reference stack, without those that the user says are not faces."""
    return library.column(
        f"""SELECT faces.id FROM {_FACES} LEFT JOIN assignments ON assignments.face_id = faces.id
            WHERE (origin = 'whole') = ? AND assignments.state IS NOT 'not_a_face'
            ORDER BY quality * confidence DESC, faces.id""",
        (whole,),
    )


def whole_shapes(library: Library, ids: Iterable[int]) -> np.ndarray:
    """The height and width of those of these faces that are whole images, shape (n, 2)."""
    rows = library.rows(
        "SELECT height, width FROM faces WHERE origin = 'whole' AND id IN (SELECT value FROM json_each(?))",
        (id_list(ids),),
    )
    return np.reshape(rows, (-1, 2))


def load(library: Library, ids: Iterable[int]) -> list[Unaligned]:
    """The faces, in the order given."""
    rows = library.rows(
        f"""SELECT faces.id, jpeg, to_photo, start_x, start_y, start_size, start_angle,
                   hand.green_x, hand.green_y, hand.green_size, hand.green_angle, {_HAND_MARK},
                   origin = 'detected' AND detector = '{DetectorKind.VIOLA_JONES}', confidence, landmarks
            FROM json_each(?) AS wanted CROSS JOIN faces ON faces.id = wanted.value
            JOIN patches ON patches.face_id = faces.id
            LEFT JOIN hand_boxes AS hand ON hand.face_id = faces.id
            ORDER BY wanted.key""",
        (id_list(ids),),
    )
    return [
        Unaligned(
            id=row[0],
            patch=Patch(row[1], np.frombuffer(row[2], "<f8").reshape(2, 3)),
            start=GreenBox(*row[3:7]),
            hand_box=GreenBox(*row[7:11]) if row[11] else None,
            hand_mark=row[11],
            built_in=bool(row[12]),
            confidence=row[13],
            landmarks=row[14] and np.frombuffer(row[14], "<f8").reshape(5, 2),
        )
        for row in rows
    ]


def save(library: Library, recipe: str, results: Iterable[Aligned]) -> None:
    rows = [
        (
            recipe + one.face.hand_mark,
            one.grouping.astype("<f8").tobytes(),
            *one.green,
            one.error,
            one.false_box,
            one.yaw,
            one.face.id,
        )
        for one in results
    ]
    with library.transaction():
        library.execute_many(
            """INSERT OR REPLACE INTO alignments (face_id, aligned_with, grouping,
                   green_x, green_y, green_size, green_angle, error, false_box, yaw)
               SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM faces WHERE id = ?""",
            rows,
        )
