"""Smooth synthetic images whose true alignment and classes are known."""

import cv2
import numpy as np

from tisc_engine.transforms import compose, invert, to_matrices

SIDE = 48
FRAME = (28, 24)
START = np.array([[1.0, 0, 12], [0, 1, 10]])
_CENTRE = np.array([[14.0, 0, (SIDE - 1) / 2], [0, 14, (SIDE - 1) / 2]])


def pattern(seed, smoothness=3.0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal((SIDE, SIDE)), (0, 0), smoothness)
    return (noise - noise.min()) / np.ptp(noise)


def disturbed(classes, each, size=6, spread=0.06, seed=0):
    """Images, their classes, and the matrices from each image's pixels to its pattern's."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(classes), each)
    changes = to_matrices(random.uniform(-spread, spread, (len(labels), size)))
    to_pattern = compose(_CENTRE, compose(changes, invert(_CENTRE)))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    images = [
        cv2.warpAffine(pattern(label), matrix, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REFLECT)
        * random.uniform(0.5, 1)
        for label, matrix in zip(labels, to_pattern, strict=True)
    ]
    return images, labels, to_pattern


def starts(count):
    return np.tile(START, (count, 1, 1))


def disagreement(to_pattern, transforms):
    """How far apart, in pixels, the images of one pattern put the frame's corners."""
    height, width = FRAME
    corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    return np.ptp(compose(to_pattern, transforms) @ corners, axis=0).max()
