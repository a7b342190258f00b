"""Guess which lost photo a new file may be, when it has neither the same path nor the same pixels."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tisc_desktop.faces.detection import map_green_box
from tisc_desktop.faces.patches import open_patch
from tisc_desktop.faces.picture import Picture
from tisc_desktop.faces.relocation import SIGNATURE_SIDE, signature, whole_photo_moves
from tisc_desktop.geometry import GreenBox
from tisc_desktop.library import catalog, queries
from tisc_desktop.library.database import Library, id_list
from tisc_desktop.library.face_store import ScannedFace
from tisc_desktop.records import Origin

_MOST_GUESSES, _FACES_ASKED, _MOST_COMPARED = 3, 3, 20
# The correlation of signatures that is worth a closer look. Digits are far more alike than faces.
_ALIKE, _ALIKE_WHOLE = 0.95, 0.99
_SKETCH_TOLERANCE = 5  # Grey levels.


class Lookalikes:
    """Goes by the stored faces, which a format 1 library has too. A photo without any goes by its sketch."""

    def __init__(self, library: Library, changed_ids: Iterable[int]) -> None:
        self._library = library
        self._ids = id_list({*catalog.out_of_reach(library), *changed_ids})
        self._signatures: dict[int, np.ndarray] = {}

    def of(self, size: tuple[int, int], faces: Sequence[ScannedFace], sketch: bytes) -> tuple[int, ...]:
        """The ids of the likeliest photos. Whether their faces are really there is for a reader to see."""
        likeness: dict[int, float] = {}
        for face in sorted(faces, key=lambda one: -one.start.size)[:_FACES_ASKED]:
            apart = np.abs(self._places - _place(face.start, *size))
            near = np.flatnonzero((apart < (0.02, 0.3, *[0.3 * face.start.size / max(size)] * 2)).all(axis=1))
            if not near.size:
                continue
            patch = open_patch(face.patch)
            rough = _correlations(
                np.array([self._signature(index) for index in near.tolist()]), patch, face.start
            )
            for index in near[np.argsort(-rough)[:_MOST_COMPARED]].tolist():
                # Two searches place a face a little apart, so it is cut again in the stored box.
                photo_id, _, start, width, height = self._faces[index]
                starts = (map_green_box(start, move) for move in whole_photo_moves((width, height), size))
                alike = max((_correlations(self._signature(index), patch, one) for one in starts), default=0)
                if alike >= (_ALIKE_WHOLE if face.origin == Origin.WHOLE else _ALIKE):
                    likeness[photo_id] = likeness.get(photo_id, 0) + float(alike)
        guesses = sorted(likeness, key=lambda photo_id: -likeness[photo_id])[:_MOST_GUESSES]
        return tuple(guesses) or self._sketched_like(size, sketch)

    def _sketched_like(self, size: tuple[int, int], sketch: bytes) -> tuple[int, ...]:
        ids, shapes, sketches = self._faceless
        if not ids:
            return ()
        apart = np.abs(sketches - np.frombuffer(sketch, np.uint8)).max(axis=1)
        apart[np.abs(shapes * size[1] / size[0] - 1) > 0.02] = 255
        return (ids[apart.argmin()],) if apart.min() <= _SKETCH_TOLERANCE else ()

    @cached_property
    def _faces(self) -> list[tuple[int, int, GreenBox, int, int]]:
        rows = self._library.rows(
            """SELECT photo_id, faces.id, start_x, start_y, start_size, start_angle,
                      photos.width, photos.height
               FROM faces JOIN photos ON photos.id = photo_id
               WHERE photo_id IN (SELECT value FROM json_each(?)) AND NOT retired ORDER BY faces.id""",
            (self._ids,),
        )
        return [(row[0], row[1], GreenBox(*row[2:6]), row[6], row[7]) for row in rows]

    @cached_property
    def _places(self) -> np.ndarray:
        return np.array([_place(*face[2:]) for face in self._faces]).reshape(-1, 4)

    @cached_property
    def _faceless(self) -> tuple[list[int], np.ndarray, np.ndarray]:
        rows = self._library.rows(
            """SELECT id, 1.0 * width / height, sketch FROM photos
               WHERE id IN (SELECT value FROM json_each(?)) AND sketch IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM faces WHERE photo_id = photos.id) ORDER BY id""",
            (self._ids,),
        )
        sketches = np.array([np.frombuffer(row[2], np.uint8) for row in rows], np.int16)
        return [row[0] for row in rows], np.array([row[1] for row in rows]), sketches

    def _signature(self, index: int) -> np.ndarray:
        if index not in self._signatures:
            _, face_id, start, *_ = self._faces[index]
            patch = queries.patches(self._library, [face_id])[face_id]
            self._signatures[index] = signature(open_patch(patch), start)
        return self._signatures[index]


def _correlations(signatures: np.ndarray, patch: Picture, start: GreenBox) -> np.ndarray:
    """With the face in that box, or with its mirror image if that is more alike."""
    own = signature(patch, start)
    return np.maximum(signatures @ own, signatures @ own.reshape(SIGNATURE_SIDE, -1)[:, ::-1].ravel())


def _place(start: GreenBox, width: int, height: int) -> tuple[float, ...]:
    """The photo's shape and the face's size and place, in terms that resizing and turning keep."""
    longest = max(width, height)
    offsets = abs(start.centre_x - (width - 1) / 2), abs(start.centre_y - (height - 1) / 2)
    return (
        abs(math.log(width / height)),
        math.log(start.size / longest),
        *sorted(one / longest for one in offsets),
    )
