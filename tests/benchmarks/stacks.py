"""Unaligned images with a starting frame: the common input of the engine and the baselines."""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks import datasets

FACE_FRAME = (48, 36)
_FACE_MARGIN = 20  # Frame pixels around the frame, for it to move into.
_FRAME_IN_BOX, _FRAME_DROP = 0.8, 0.05  # Brows to mouth, in heights of a Viola–Jones box.
_YALE_FRAME_HEIGHT = 175  # The patch then covers 7% of the frame, as in the paper.


@dataclass(frozen=True)
class Stack:
    images: np.ndarray  # Shape (n, height, width), uint8, sampled at the frame's own pitch.
    labels: np.ndarray
    frame_shape: tuple[int, int]  # The frame starts in the middle of each image.
    transform: str
    rasl_transform: str | None = None  # Where RASL needs another.

    @property
    def classes(self) -> int:
        return len(np.unique(self.labels))

    @property
    def start(self) -> np.ndarray:
        """From a frame pixel to an image pixel, shape (n, 2, 3)."""
        top, left = np.subtract(self.images.shape[1:], self.frame_shape) / 2
        return np.tile([[1.0, 0, left], [0, 1, top]], (len(self.images), 1, 1))

    def frames(self, transforms: np.ndarray) -> np.ndarray:
        """What the frames show, in 0–255."""
        pairs = zip(self.images.astype(np.float32), transforms, strict=True)
        return np.array([warp(image, transform, self.frame_shape) for image, transform in pairs])


def warp(image: np.ndarray, to_image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def turn_and_shift(centre: tuple[float, float], degrees: float, shift: np.ndarray) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D(centre, degrees, 1)
    matrix[:, 2] += shift
    return matrix


def digit_stack(folder: Path, seed: int) -> Stack:
    images, labels = datasets.digits(folder, 20, seed)
    # Free to scale, RASL loses some digits from their frames, and then fails.
    return Stack(np.pad(images, ((0, 0), (8, 8), (8, 8))), labels, (28, 28), "affine", "euclidean")


def face_stack(photos: list[Path]) -> Stack:
    """LFW photos, framed by plain Viola–Jones boxes as in the paper."""
    images = np.array([_around_box(photo) for photo in photos])
    return Stack(images, datasets.labels_of(photos), FACE_FRAME, "affine")


def disturbed_yale(folder: Path, seed: int) -> tuple[list[np.ndarray], np.ndarray]:
    """10 people under 20 lights, turned and shifted; 60 of the images get a flat patch of random grey."""
    photos = datasets.draw(datasets.frontal_lights(folder), 10, 20, seed)
    random = np.random.default_rng(seed)
    pitch = _YALE_FRAME_HEIGHT / FACE_FRAME[0]
    images = []
    for index, photo in enumerate(photos):
        image = datasets.grey(photo).copy()
        height, width = image.shape
        if index < 60:  # The draw is shuffled.
            top, left = random.integers(20, height - 60), random.integers(20, width - 60)
            image[top : top + 40, left : left + 40] = random.integers(256)
        centre = (width - 1) / 2, (height - 1) / 2
        disturbance = turn_and_shift(centre, random.uniform(-10, 10), pitch * random.uniform(-3, 3, 2))
        images.append(warp(image, disturbance, (height, width)))
    return images, datasets.labels_of(photos)


def yale_stack(images: list[np.ndarray], labels: np.ndarray) -> Stack:
    height, width = images[0].shape
    around = [_resampled(image, (width - 1) / 2, (height - 1) / 2, _YALE_FRAME_HEIGHT) for image in images]
    return Stack(np.array(around), labels, FACE_FRAME, "similarity")


@functools.cache
def _cascade() -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(str(Path(cv2.data.haarcascades) / "haarcascade_frontalface_alt2.xml"))


@functools.cache
def _around_box(photo: Path) -> np.ndarray:
    image = datasets.grey(photo)
    middle = (len(image) - 1) / 2
    boxes = _cascade().detectMultiScale(image, 1.1, 3, minSize=(80, 80), maxSize=(170, 170))
    squares = [(x + (side - 1) / 2, y + (side - 1) / 2, side) for x, y, side, _ in boxes]
    central = [(x, y, side) for x, y, side in squares if max(abs(x - middle), abs(y - middle)) < side / 2]
    # LFW was cut to 2.2 times its authors' own box, which stands in where this cascade finds none.
    x, y, side = min(central, default=(middle, middle, len(image) / 2.2))
    return _resampled(image, x, y + _FRAME_DROP * side, _FRAME_IN_BOX * side)


def _resampled(image: np.ndarray, centre_x: float, centre_y: float, frame_height: float) -> np.ndarray:
    pitch = frame_height / FACE_FRAME[0]
    height, width = (side + 2 * _FACE_MARGIN for side in FACE_FRAME)
    left, top = centre_x - pitch * (width - 1) / 2, centre_y - pitch * (height - 1) / 2
    smooth = cv2.GaussianBlur(image, (0, 0), 0.4 * pitch)
    return warp(smooth, np.array([[pitch, 0, left], [0, pitch, top]]), (height, width))
