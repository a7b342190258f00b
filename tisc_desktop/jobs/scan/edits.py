"""Carry a photo's stored faces over to what its file holds now, so that they keep their ids and decisions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tisc_desktop.faces.detection import Detection, main_face
from tisc_desktop.faces.matching import pair_up, same_face
from tisc_desktop.faces.picture import Picture
from tisc_desktop.faces.relocation import relocate, whole_photo_moves
from tisc_desktop.geometry import Box, GreenBox
from tisc_desktop.jobs.scan.examination import Examination, Placed, measure
from tisc_desktop.library.face_store import ScannedFace, StoredFace
from tisc_desktop.records import Origin, Patch


@dataclass(frozen=True)
class Earlier:
    """What the library holds of a photo that a file may be, or may be an edit of."""

    photo_id: int
    hashes: frozenset[str]  # A file or picture with one of these is that photo, unedited.
    size: tuple[int, int]
    faces: list[tuple[StoredFace, Patch]]
    forgotten: list[Box]


@dataclass(frozen=True)
class PhotoFaces:
    faces: list[ScannedFace]
    forgotten: list[Box]
    earlier_id: int | None = None  # The stored photo that this turned out to be.
    edited: bool = False


def carried_over(
    found: Examination, earlier: Earlier, edited: bool, checkpoint: Callable[[], None]
) -> PhotoFaces | None:
    """None if the file holds another picture."""

    def measured(one: Placed) -> ScannedFace:
        checkpoint()
        return measure(found.picture, one.detection, one.origin)

    moves = _moves(earlier, edited, found.picture, found.size, found.detections, checkpoint)
    if edited and earlier.faces and all(move is None for move in moves):
        return None
    forgotten = _moved_forgotten(earlier, moves, found.size) if edited else earlier.forgotten
    placed = [one for one in found.placed if not any(same_face(one.detection.box, box) for box in forgotten)]
    carried = [
        (face, _as_detection(face).mapped(move))
        for (face, _), move in zip(earlier.faces, moves, strict=True)
        if move is not None
        and not (face.retired and any(same_face(face.box, box) for box in earlier.forgotten))
    ]
    return PhotoFaces(_joined(placed, carried, found.size, measured), forgotten, earlier.photo_id, edited)


def _as_detection(face: StoredFace) -> Detection:
    return Detection(face.box, face.start, face.confidence, face.landmarks)


def _moves(
    earlier: Earlier,
    edited: bool,
    picture: Picture,
    size: tuple[int, int],
    detections: list[Detection],
    checkpoint: Callable[[], None],
) -> list[np.ndarray | None]:
    """A retired face may date from before an edit, so it has to be looked for even in an unchanged file."""
    moves: list[np.ndarray | None] = [np.eye(2, 3)] * len(earlier.faces)
    doubtful = {
        index: (patch, face.start)
        for index, (face, patch) in enumerate(earlier.faces)
        if edited or face.retired
    }
    found = relocate(list(doubtful.values()), earlier.size, picture, size, detections, checkpoint)
    for index, move in zip(doubtful, found, strict=True):
        moves[index] = move
    return moves


def _moved_forgotten(earlier: Earlier, moves: list[np.ndarray | None], size: tuple[int, int]) -> list[Box]:
    known = [
        move
        for (face, _), move in zip(earlier.faces, moves, strict=True)
        if move is not None and not face.retired
    ]
    # Nothing is left of a forgotten face to look for. With no other face to go by, allow for any turn.
    possible = known[:1] or whole_photo_moves(earlier.size, size) or [np.eye(2, 3)]
    boxes = [
        Detection(box, GreenBox.around(box)).mapped(move).box
        for move in possible
        for box in earlier.forgotten
    ]
    return list(dict.fromkeys(Box(*(round(number, 3) for number in box)) for box in boxes))


def _joined(
    placed: list[Placed],
    carried: list[tuple[StoredFace, Detection]],
    size: tuple[int, int],
    measured: Callable[[Placed], ScannedFace],
) -> list[ScannedFace]:
    """Give each face that was found the id of the stored face in its place."""
    drawn = [(face, now) for face, now in carried if face.origin == Origin.DRAWN]
    in_view = [now.box for face, now in drawn if face.in_view]
    others = [(face, now) for face, now in carried if face.origin != Origin.DRAWN]
    pairs = _pairs(placed, others, size)
    faces = []
    for index, one in enumerate(placed):
        if index in pairs:
            face, now = others[pairs[index]]
            faces.append(replace(measured(one), earlier=(face.id, now.start)))
        elif not any(same_face(one.detection.box, box) for box in in_view):
            faces.append(measured(one))
    matched = set(pairs.values())
    unmatched = [other for index, other in enumerate(others) if index not in matched]
    for face, now in drawn + unmatched:
        found = face.origin == Origin.DRAWN
        faces.append(replace(measured(Placed(now, face.origin)), earlier=(face.id, now.start), found=found))
    return faces


def _pairs(
    placed: list[Placed], stored: list[tuple[StoredFace, Detection]], size: tuple[int, int]
) -> dict[int, int]:
    """By overlap, but a whole image and the main face in it are one face however they overlap."""
    new, old = [one.detection for one in placed], [now for _, now in stored]
    new_whole = [index for index, one in enumerate(placed) if one.origin == Origin.WHOLE]
    old_whole = [index for index, (face, _) in enumerate(stored) if face.origin == Origin.WHOLE]
    if not (new and old and (new_whole or old_whole)):
        return pair_up([one.box for one in new], [one.box for one in old])
    new_main = new_whole[0] if new_whole else main_face(new, *size)
    old_main = old_whole[0] if old_whole else main_face(old, *size)
    assert new_main is not None and old_main is not None
    boxes = [new[new_main].box if index == old_main else one.box for index, one in enumerate(old)]
    return pair_up([one.box for one in new], boxes)
