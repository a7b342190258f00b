"""Guess which lost photo a new file may be, when it has neither the same path nor the same pixels."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tisc_desktop.faces.patches import open_patch
from tisc_desktop.faces.relocation import SIGNATURE_SIDE, signature
from tisc_desktop.geometry import GreenBox
from tisc_desktop.library import catalog, queries
from tisc_desktop.library.database import Library, id_list
from tisc_desktop.library.face_store import ScannedFace
from tisc_desktop.records import Origin

_MOST_GUESSES, _FACES_ASKED = 3, 3
# The correlation of signatures that is worth a closer look. A whole image has no detector to jitter its box.
_ALIKE, _ALIKE_WHOLE = 0.9, 0.99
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
            own = signature(open_patch(face.patch), face.start)
            mirrored = own.reshape(SIGNATURE_SIDE, -1)[:, ::-1].ravel()
            alike = (
                np.array([self._signature(index) for index in near.tolist()]) @ np.c_[own, mirrored]
            ).max(axis=1)
            for index in np.flatnonzero(alike >= (_ALIKE_WHOLE if face.origin == Origin.WHOLE else _ALIKE)):
                photo_id = self._faces[near[index]][0]
                likeness[photo_id] = likeness.get(photo_id, 0) + alike[index]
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


def _place(start: GreenBox, width: int, height: int) -> tuple[float, ...]:
    """The photo's shape and the face's size and place, in terms that resizing and turning keep."""
    longest = max(width, height)
    offsets = abs(start.centre_x - (width - 1) / 2), abs(start.centre_y - (height - 1) / 2)
    return (
        abs(math.log(width / height)),
        math.log(start.size / longest),
        *sorted(one / longest for one in offsets),
    )
