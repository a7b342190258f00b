"""How far a head is turned, from its five landmarks."""

import numpy as np

# How far YuNet puts the nose tip in front of the eyes and mouth, as a share of the distance between the eyes.
# It makes the median of CFP's profiles about 70°.
_NOSE_DEPTH = 0.3


def yaw(landmarks: np.ndarray) -> np.ndarray:
    """Rough degrees from frontal, above 0 if the face looks to the picture's right. Takes shape (..., 5, 2).

    As a head turns, its eyes draw together by the cosine, and its nose leaves the middle by the sine.
    """
    left_eye, right_eye, nose, left_mouth, right_mouth = np.moveaxis(landmarks @ (1, 1j), -1, 0)
    eyes, mouth = (left_eye + right_eye) / 2, (left_mouth + right_mouth) / 2
    # In a profile the line between the eyes may point anywhere, but that down to the mouth holds.
    to_upright = 1j * np.conj(mouth - eyes)
    aside = ((nose - (eyes + mouth) / 2) * to_upright).real
    return np.degrees(np.arctan2(aside / _NOSE_DEPTH, np.abs(((right_eye - left_eye) * to_upright).real)))
