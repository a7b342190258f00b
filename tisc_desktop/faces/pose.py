"""How far a head is turned, from its five landmarks."""

import math

import numpy as np

# How far the nose tip stands in front of the eyes and mouth, as a share of the distance between the eyes.
_NOSE_DEPTH = 0.5


def yaw(landmarks: np.ndarray) -> float:
    """Rough degrees from frontal, above 0 if the face looks to the picture's right.

    As a head turns, its eyes draw together by the cosine, and its nose leaves the middle by the sine.
    """
    left_eye, right_eye, nose, left_mouth, right_mouth = landmarks @ (1, 1j)
    eyes, mouth = (left_eye + right_eye) / 2, (left_mouth + right_mouth) / 2
    # In a profile the line between the eyes may point anywhere, but that down to the mouth holds.
    to_upright = 1j * np.exp(-1j * np.angle(mouth - eyes))
    aside = ((nose - (eyes + mouth) / 2) * to_upright).real
    return math.degrees(math.atan2(aside / _NOSE_DEPTH, abs(((right_eye - left_eye) * to_upright).real)))
