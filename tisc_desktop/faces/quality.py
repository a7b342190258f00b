"""How much a face can be trusted to show who it is. Every score runs from 0 to 1, the best."""

from typing import NamedTuple

import cv2
import numpy as np

from tisc_desktop.faces.detection import Detection
from tisc_desktop.faces.picture import Picture, box_at
from tisc_desktop.geometry import apply
from tisc_engine.transforms import invert

_FACE_PIXELS, _RIM = 64, 7
_USELESS_SIZE, _AMPLE_SIZE = 12, 64
_BLURRED_DETAIL, _SHARP_DETAIL = 0.24, 0.50


class Scores(NamedTuple):
    sharpness: float
    pose: float
    quality: float


def score(picture: Picture, face: Detection) -> Scores:
    # Resized first, so that the sampling itself blurs every face alike.
    around = box_at(face.start.centre_x, face.start.centre_y, 1.5 * face.start.size, 1.5 * face.start.size)
    resized = picture.cut(around, face.start.size / _FACE_PIXELS)
    inner = resized.face(face.start, _FACE_PIXELS, _FACE_PIXELS).pixels
    grey = cv2.cvtColor(inner, cv2.COLOR_RGB2GRAY).astype(np.float32)
    sharpness = _sharpness(grey)
    # Viola–Jones finds only frontal faces, and the less frontal, the fewer votes.
    pose = face.confidence if face.landmarks is None else _frontality(face)
    size = _ramp(face.start.size, _USELESS_SIZE, _AMPLE_SIZE)
    return Scores(sharpness, pose, float((size * sharpness * pose) ** 0.5 * face.confidence**0.5))


def _sharpness(grey: np.ndarray) -> float:
    """Fine detail against coarser detail, which doesn't depend on brightness or contrast."""
    # The rim holds background, and the blur's own reflections.
    blurred = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.6, 1.2, 3.0))
    fine, middle, coarse = (image[_RIM:-_RIM, _RIM:-_RIM] for image in blurred)
    detail = cv2.norm(fine - middle) / (cv2.norm(middle - coarse) + 1)
    return _ramp(detail, _BLURRED_DETAIL, _SHARP_DETAIL)


def _frontality(face: Detection) -> float:
    """As a head turns, the nose tip leaves the line between the eyes and the mouth."""
    assert face.landmarks is not None
    upright = apply(invert(face.start.matrix), face.landmarks)
    left_eye, right_eye, nose, left_mouth, right_mouth = upright[:, 0]
    off_line = abs(nose - (left_eye + right_eye + left_mouth + right_mouth) / 4)
    return _ramp(off_line / max(right_eye - left_eye, 1e-3), 0.9, 0.1)


def _ramp(value: float, worst: float, best: float) -> float:
    return float(min(max((value - worst) / (best - worst), 0), 1))
