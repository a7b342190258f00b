"""Tell which boxes of two lists are the same faces."""

import math
from collections.abc import Sequence

import numpy as np

from tisc_desktop.faces.detection import covered
from tisc_desktop.geometry import Box


def same_face(box: Box, other: Box) -> bool:
    """Programs and people draw quite different boxes: some hug the features, some take in the whole head."""
    overlap = box.overlap(other)
    if overlap >= 0.3:
        return True
    near = math.dist(box.centre, other.centre) < 0.25 * max(*box[2:], *other[2:])
    return overlap >= 0.1 and near and covered(box, other) >= 0.8


def pair_up(boxes: Sequence[Box], others: Sequence[Box]) -> dict[int, int]:
    """From an index of `boxes` to one of `others`, one to one, the closest pairs first."""
    x, y, width, height = np.reshape(others, (-1, 4)).T

    def touching(box: Box) -> list[int]:
        across = (x < box.x + box.width) & (box.x < x + width)
        return np.flatnonzero(across & (y < box.y + box.height) & (box.y < y + height)).tolist()

    candidates = sorted(
        (-box.overlap(others[other_index]), index, other_index)
        for index, box in enumerate(boxes)
        for other_index in touching(box)
        if same_face(box, others[other_index])
    )
    pairs: dict[int, int] = {}
    taken = set()
    for _, index, other_index in candidates:
        if index not in pairs and other_index not in taken:
            pairs[index] = other_index
            taken.add(other_index)
    return pairs
