"""Tell the built-in detector's false boxes from faces.

A large residual alone won't do, since profiles and half-hidden faces have the largest. Losing a face is
worse than keeping a tie, so the detector's doubt and the box's colour must agree with it.
"""

from collections.abc import Sequence

import numpy as np

from tisc_desktop.faces.patches import open_patch
from tisc_desktop.faces.viola_jones import ViolaJones
from tisc_desktop.library.alignments import Unaligned

_FEWEST_SURE_FACES = 20
_USUAL_PERCENTILE = 90
_LEAST_SKIN = 0.5
_LEAST_CHROMA = 2.0  # Grey levels. Below this the photo is black and white, or toned.


def largest_usual_error(faces: Sequence[Unaligned], errors: np.ndarray) -> float:
    """Of a reference stack's sure faces. With too few of them to judge by, no error is unusual."""
    sure = errors[[not _is_doubtful(face) for face in faces]]
    return float(np.percentile(sure, _USUAL_PERCENTILE)) if len(sure) >= _FEWEST_SURE_FACES else np.inf


def is_false(face: Unaligned, error: float, usual_error: float) -> bool:
    return error > usual_error and _is_doubtful(face) and _lacks_skin(face)


def _is_doubtful(face: Unaligned) -> bool:
    return face.built_in and face.hand_box is None and face.confidence < ViolaJones.plan.sure


def _lacks_skin(face: Unaligned) -> bool:
    """Skin of every shade is redder than it is green or blue. Only ratios count, so dark faces pass alike."""
    surroundings = open_patch(face.patch).face(face.start, 24, 48).pixels.astype(np.float32)
    red, green, blue = surroundings.transpose(2, 0, 1)
    if max(np.std(red - green), np.std(blue - green)) < _LEAST_CHROMA:
        return False
    warm = (red > 1.05 * green) & (red > 1.1 * blue) & (green > 0.85 * blue)
    return bool(warm[17:34, 17:31].mean() < _LEAST_SKIN)
