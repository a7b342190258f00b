"""All that a scan does with one file. These functions touch no library, so any executor can run them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tisc_desktop.faces import quality
from tisc_desktop.faces.detection import Detection, main_face
from tisc_desktop.faces.matching import pair_up, same_face
from tisc_desktop.faces.models import Models
from tisc_desktop.faces.patches import cut_patch
from tisc_desktop.faces.picture import Picture
from tisc_desktop.faces.relocation import relocate, whole_photo_moves
from tisc_desktop.faces.search import Search
from tisc_desktop.geometry import Box, GreenBox
from tisc_desktop.library.face_store import ScannedFace, StoredFace
from tisc_desktop.photos.decode import Decoded, Header, decode, read_header
from tisc_desktop.photos.fingerprint import content_hash
from tisc_desktop.photos.metadata import Beside, Metadata, read_metadata
from tisc_desktop.records import DetectorKind, FacesMode, FaceTag, Origin, Patch

_FIRST_SIDE = 1400  # The longest side of the first decode is at least this.
_SHARP_SIDE = 3000  # And that of the second, which only small faces call for.
_ENOUGH_FACE_PIXELS = 40


class Identity(NamedTuple):
    content_hash: str
    header: Header
    metadata: Metadata


@dataclass(frozen=True)
class Earlier:
    """What the library holds of this photo, or of the one that its file held before an edit."""

    size: tuple[int, int]
    faces: list[tuple[StoredFace, Patch]]
    forgotten: list[Box]
    edited: bool


@dataclass(frozen=True)
class PhotoScan:
    taken_at: str | None
    faces: list[ScannedFace]
    forgotten: list[Box] = field(default_factory=list)
    same_photo: bool = True  # False if an edited file turns out to hold another picture.


class _Placed(NamedTuple):
    detection: Detection
    origin: Origin


def identify(path: Path, beside: Beside | None = None) -> Identity:
    header = read_header(path)
    return Identity(content_hash(path), header, read_metadata(path, header, beside))


def examine(
    path: Path,
    models: Models,
    mode: FacesMode = FacesMode.ALL,
    tags: Sequence[FaceTag] = (),
    earlier: Earlier | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> PhotoScan:
    """Find a photo's faces. `checkpoint` is called often, and may raise to stop the work."""
    decoded = decode(path, longest_side=_FIRST_SIDE)
    size = decoded.width, decoded.height
    picture = Picture(decoded.pixels, decoded.to_photo)
    if mode == FacesMode.WHOLE:
        box = Box(0, 0, *size)
        detections = [Detection(box, GreenBox.around(box))]
        placed = [_Placed(detections[0], Origin.WHOLE)]
    else:
        detections, picture = _detect(path, decoded, picture, models, mode, checkpoint)
        placed = _with_tags(detections, tags, picture, models)
        if (
            mode == FacesMode.MAIN
            and (main := main_face([one.detection for one in placed], *size)) is not None
        ):
            placed = [placed[main]]
    placed.sort(key=lambda one: one.detection.box)

    def measured(one: _Placed) -> ScannedFace:
        checkpoint()
        return measure(picture, one.detection, one.origin, models)

    if earlier is None:
        return PhotoScan(decoded.taken_at, [measured(one) for one in placed])
    moves = _moves(earlier, picture, size, detections, checkpoint)
    if earlier.edited and earlier.faces and all(move is None for move in moves):
        return PhotoScan(decoded.taken_at, [measured(one) for one in placed], same_photo=False)
    forgotten = _moved_forgotten(earlier, moves, size)
    placed = [one for one in placed if not any(same_face(one.detection.box, box) for box in forgotten)]
    carried = [
        (face, as_detection(face).mapped(move))
        for (face, _), move in zip(earlier.faces, moves, strict=True)
        if move is not None
        and not (face.retired and any(same_face(face.box, box) for box in earlier.forgotten))
    ]
    return PhotoScan(decoded.taken_at, _joined(placed, carried, size, measured), forgotten)


def measure(picture: Picture, face: Detection, origin: Origin, models: Models) -> ScannedFace:
    vector = None
    if recogniser := models.recogniser:
        vector = recogniser.name, recogniser.vector(picture, face.start)
    scores = quality.score(picture, face)
    if origin == Origin.WHOLE:
        scores = scores._replace(quality=1.0)  # It need not be a face, and its size is the user's choice.
    patch = cut_patch(picture, face.start)
    # A carried face may come from the other detector, and only YuNet gives landmarks.
    detector = DetectorKind.VIOLA_JONES if origin == Origin.DETECTED else None
    if face.landmarks is not None:
        detector = DetectorKind.YUNET
    place = face.box, face.start, face.landmarks, face.confidence
    return ScannedFace(origin, *place, scores, patch, vector, detector=detector)


def as_detection(face: StoredFace) -> Detection:
    return Detection(face.box, face.start, face.confidence, face.landmarks)


def given_face(picture: Picture, box: Box, models: Models) -> Detection:
    """A face whose box someone drew. The detector places its start if it can see it at all."""
    detector = models.detector
    guess = Detection(box, GreenBox(*box.centre, (box.width + box.height) / 2, 0.0), detector.plan.accepted)
    seen = detector.inspect(picture, guess)
    if seen and same_face(seen.box, box) and seen.confidence > 0.8 * detector.plan.accepted:
        return replace(seen, box=box)
    return guess


def _detect(
    path: Path,
    decoded: Decoded,
    picture: Picture,
    models: Models,
    mode: FacesMode,
    checkpoint: Callable[[], None],
) -> tuple[list[Detection], Picture]:
    search = Search(models.detector, picture, checkpoint)
    # A camera that notes the time also notes which way is up. A scanner doesn't know.
    from_camera = decoded.taken_at is not None or decoded.orientation != 1
    detections = search.whole_photo(main_only=mode == FacesMode.MAIN, likely_upright=from_camera)
    small = any(one.start.size < _ENOUGH_FACE_PIXELS * picture.step for one in detections)
    if small and max(decoded.width, decoded.height) // _SHARP_SIDE < picture.step > 1:
        sharper = decode(path, longest_side=_SHARP_SIDE)
        picture = Picture(sharper.pixels, sharper.to_photo)
    if mode == FacesMode.ALL and (crowd := search.crowd()):
        detections = search.closer(crowd, picture)
    return detections, picture


def _with_tags(
    detections: list[Detection], tags: Sequence[FaceTag], picture: Picture, models: Models
) -> list[_Placed]:
    detected = pair_up([tag.box for tag in tags], [one.box for one in detections])
    missed = [tag for index, tag in enumerate(tags) if index not in detected]
    return [_Placed(one, Origin.DETECTED) for one in detections] + [
        _Placed(given_face(picture, tag.box, models), Origin.TAG) for tag in missed
    ]


def _moves(
    earlier: Earlier,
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
        if earlier.edited or face.retired
    }
    found = relocate(list(doubtful.values()), earlier.size, picture, size, detections, checkpoint)
    for index, move in zip(doubtful, found, strict=True):
        moves[index] = move
    return moves


def _moved_forgotten(earlier: Earlier, moves: list[np.ndarray | None], size: tuple[int, int]) -> list[Box]:
    if not earlier.edited:
        return earlier.forgotten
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
    placed: list[_Placed],
    carried: list[tuple[StoredFace, Detection]],
    size: tuple[int, int],
    measured: Callable[[_Placed], ScannedFace],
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
    unmatched = [other for index, other in enumerate(others) if index not in pairs.values()]
    for face, now in drawn + unmatched:
        found = face.origin == Origin.DRAWN
        faces.append(replace(measured(_Placed(now, face.origin)), earlier=(face.id, now.start), found=found))
    return faces


def _pairs(
    placed: list[_Placed], stored: list[tuple[StoredFace, Detection]], size: tuple[int, int]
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
