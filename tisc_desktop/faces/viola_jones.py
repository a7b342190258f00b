"""The built-in detector: Viola–Jones, with the cascade that comes with OpenCV."""

import math
import threading
from importlib.resources import files

import cv2
import numpy as np

from tisc_desktop.faces.detection import Detection
from tisc_desktop.faces.picture import Picture, box_at
from tisc_desktop.faces.search import Detector, Plan
from tisc_desktop.geometry import Box, GreenBox

_WINDOW = 20
_FACE_PIXELS, _CROP_SIDE = 36, 60
_LEAN = math.radians(15)
_HALF_SURE_VOTES = 20
# The green box that puts the average face on FACE_POINTS: its size and its drop, in red boxes.
_GREEN_SIZE, _GREEN_DROP = 0.92, -0.012


class ViolaJones(Detector):
    name = "viola-jones"
    plan = Plan(
        close_up_side=96,
        main_side=800,
        turned_side=320,
        tilts=(-30, 30),
        smallest_face=24,
        accepted=0.3,
        sure=0.55,
    )

    def __init__(self) -> None:
        self._per_thread = threading.local()

    def prepare(self, picture: Picture) -> Picture:
        return picture.grey()

    def sweep(self, pixels: np.ndarray, *, close_up: bool) -> list[Detection]:
        hits = self._hits(pixels, 1.1 if close_up else 1.2, _WINDOW, max(pixels.shape)).tolist()
        # Doubled, since grouping drops a lone hit, and inspection is the better judge of it.
        boxes, counts = cv2.groupRectangles(hits * 2, 1, 0.2)
        ranked = sorted(zip(np.ravel(counts).tolist(), np.reshape(boxes, (-1, 4)).tolist(), strict=True))
        return [Detection(Box(*box), GreenBox.around(Box(*box))) for _, box in reversed(ranked)]

    def inspect(self, picture: Picture, candidate: Detection) -> Detection | None:
        """Count the windows that accept the face at three angles. A false box has few such votes."""
        votes, middle = self._votes(picture, candidate.start)
        if votes < 2:
            return None
        ballots = [(votes, middle)]
        ballots += [
            self._votes(picture, middle._replace(angle=middle.angle + lean)) for lean in (-_LEAN, _LEAN)
        ]
        total = sum(count for count, _ in ballots)
        x, y, size, angle = np.average(
            [square for _, square in ballots], axis=0, weights=[count for count, _ in ballots]
        ).tolist()
        drop = _GREEN_DROP * size
        start = GreenBox(x - drop * math.sin(angle), y + drop * math.cos(angle), _GREEN_SIZE * size, angle)
        return Detection(box_at(x, y, size, size), start, total / (total + _HALF_SURE_VOTES))

    def _votes(self, picture: Picture, square: GreenBox) -> tuple[int, GreenBox]:
        crop = picture.face(square, _FACE_PIXELS, _CROP_SIDE)
        hits = self._hits(crop.pixels, 1.06, round(_FACE_PIXELS * 0.75), round(_FACE_PIXELS * 1.3))
        centres = hits[:, :2] + hits[:, 2:] / 2
        hits = hits[np.abs(centres - _CROP_SIDE / 2).max(axis=1) < 0.25 * _FACE_PIXELS]
        if not len(hits):
            return 0, square
        box = Box(*hits.mean(axis=0).tolist())
        found = Detection(box, GreenBox.around(box)).mapped(crop.to_photo).start
        return len(hits), found._replace(angle=square.angle)

    def _hits(self, pixels: np.ndarray, growth: float, smallest: int, largest: int) -> np.ndarray:
        hits = self._cascade().detectMultiScale(pixels, growth, 0, 0, (smallest,) * 2, (largest,) * 2)
        # OpenCV's own threads return them in any order.
        return np.array(sorted(np.reshape(hits, (-1, 4)).tolist()), dtype=int).reshape(-1, 4)

    def _cascade(self) -> cv2.CascadeClassifier:
        """A classifier keeps its working images, so threads can't share one."""
        if not hasattr(self._per_thread, "cascade"):
            # Read here, because OpenCV can't open a non-ASCII path on Windows.
            text = files("cv2").joinpath("data", "haarcascade_frontalface_alt2.xml").read_text("utf-8")
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            self._per_thread.cascade = cv2.CascadeClassifier()
            self._per_thread.cascade.read(storage.getFirstTopLevelNode())
        return self._per_thread.cascade
