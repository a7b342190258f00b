"""Find faces that are the same shot: resized, recompressed, cropped or retouched copies, and bursts."""

from collections.abc import Sequence

import cv2
import numpy as np

from tisc_desktop.export import crops
from tisc_desktop.geometry import GreenBox
from tisc_desktop.progress import Progress, Step
from tisc_engine.transforms import compose, invert

SIDE = 40
STAGE = "Finding near-duplicates"

_CONTEXT = 1.5  # In green boxes.
_INSET = 6  # Leaves room for the detector to have framed a copy differently.
_COARSE = 8
_CANDIDATES = 3
_LEAST_COARSE_LIKENESS = 0.85
_LEAST_LIKENESS = 0.93
_BATCH = 128
_FIT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)


def miniature(pixels: np.ndarray, to_photo: np.ndarray, box: GreenBox) -> np.ndarray:
    """What a face is compared by: grey, `SIDE` square, with some of its surroundings."""
    step = _CONTEXT / SIDE
    to_face = np.column_stack([step * np.eye(2), [-step * (SIDE - 1) / 2] * 2])
    to_picture = compose(invert(to_photo), compose(box.matrix, to_face))
    return crops.resample(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), to_picture, SIDE, cv2.BORDER_REPLICATE)


def originals(face_ids: Sequence[int], miniatures: np.ndarray, progress: Progress) -> dict[int, list[int]]:
    """For each face that repeats earlier ones, those faces. Later faces never change the answer."""
    coarse = np.zeros((len(face_ids), _COARSE**2), np.float32)
    found: dict[int, list[int]] = {}
    for first in range(0, len(face_ids), _BATCH):
        progress(Step(STAGE, first, len(face_ids)))
        last = min(first + _BATCH, len(face_ids))
        coarse[first:last] = [_coarse(image) for image in miniatures[first:last]]
        for row, likeness in enumerate(coarse[first:last] @ coarse[:last].T, start=first):
            close = np.flatnonzero(likeness[:row] >= _LEAST_COARSE_LIKENESS)
            for other in sorted(close[np.argsort(-likeness[close], kind="stable")[:_CANDIDATES]]):
                if _likeness(miniatures[row], miniatures[other]) >= _LEAST_LIKENESS:
                    found.setdefault(face_ids[row], []).append(face_ids[other])
    return found


def _coarse(image: np.ndarray) -> np.ndarray:
    spectrum = cv2.dct(image.astype(np.float32))[:_COARSE, :_COARSE].ravel()
    spectrum[0] = 0
    return spectrum / max(float(np.linalg.norm(spectrum)), 1.0)


def _likeness(image: np.ndarray, other: np.ndarray) -> float:
    """The correlation of their detail, once one is laid over the other."""
    start = np.array([[1, 0, _INSET], [0, 1, _INSET]], np.float32)
    middle = np.ascontiguousarray(_detail(image)[_INSET:-_INSET, _INSET:-_INSET])
    try:
        return cv2.findTransformECC(middle, _detail(other), start, cv2.MOTION_AFFINE, _FIT_UNTIL)[0]
    except cv2.error:  # It finds no overlay for pictures that have little in common.
        return 0.0


def _detail(image: np.ndarray) -> np.ndarray:
    grey = image.astype(np.float32)
    return grey - cv2.GaussianBlur(grey, (0, 0), 3)
