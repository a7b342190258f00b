"""Smooth, soft-edged shapes for the sample album."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from tisc_desktop.geometry import apply
from tisc_engine.transforms import compose

Colour = tuple[float, ...]
Points = Sequence[tuple[float, float]] | np.ndarray

WHITE, INK = (255, 255, 255), (44, 30, 34)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(own + (new - own) * share for own, new in zip(colour, other, strict=True))


def oval(x: float, y: float, half_width: float, half_height: float | None = None) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 48)
    return np.column_stack([x + half_width * np.cos(turn), y + (half_height or half_width) * np.sin(turn)])


def rounded(corners: Points, *, closed: bool = True) -> np.ndarray:
    """A curve inside a polygon, by Chaikin's corner cutting. A corner that is given twice stays sharp."""
    points = np.asarray(corners, float)
    for _ in range(3):
        path = np.vstack([points, points[:1]]) if closed else points
        near, far = 0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]
        cut = np.hstack([near, far]).reshape(-1, 2)
        points = cut if closed else np.vstack([path[:1], cut, path[-1:]])
    return points


def symmetric(right_half: Points) -> np.ndarray:
    """A rounded shape from the corners of its right half."""
    half = np.asarray(right_half, float)
    return rounded(np.vstack([half, half[::-1] * (-1, 1)]))


@dataclass(frozen=True)
class Pen:
    """Draws on an RGB image, in coordinates of its own."""

    canvas: np.ndarray
    to_canvas: np.ndarray

    def moved(self, x: float, y: float = 0, *, scale: float = 1, side: int = 1) -> Self:
        """A pen with another origin. `side` -1 mirrors it."""
        step = np.array([[scale * side, 0, x], [0, scale, y]])
        return replace(self, to_canvas=compose(self.to_canvas, step))

    def fill(
        self, shape: Points, colour: Colour, opacity: float = 1, blur: float = 0, within: Points | None = None
    ) -> None:
        points = apply(self.to_canvas, np.asarray(shape, float))
        sigma = blur * float(np.hypot(*self.to_canvas[:, 0]))
        corner = np.maximum(points.min(axis=0) - 2.5 * sigma - 2, 0).astype(int)
        right, bottom = np.maximum(points.max(axis=0) + 2.5 * sigma + 3, 0).astype(int)
        region = self.canvas[corner[1] : bottom, corner[0] : right]
        if not region.size:
            return
        cover = _cover(points - corner, region) * np.float32(opacity)
        if sigma:
            width = 2 * round(2.4 * sigma) + 1
            cover = cv2.stackBlur(cover, (width, width))
        if within is not None:
            cover *= _cover(apply(self.to_canvas, np.asarray(within, float)) - corner, region)
        paint = cv2.rectangle(np.empty_like(region), (0, 0), region.shape[1::-1], colour, cv2.FILLED)
        region[:] = cv2.blendLinear(paint, region, cover, 1 - cover)

    def stroke(
        self, path: Points, colour: Colour, width: float, opacity: float = 1, *, taper: bool = True
    ) -> None:
        """A line along a smooth path, which thins toward its ends like a brush stroke."""
        points = np.asarray(path, float)
        along = np.gradient(points, axis=0)
        across = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True) * width / 2
        if taper:
            across *= 0.25 + 0.75 * np.sqrt(1 - np.linspace(-1, 1, len(points)) ** 2)[:, None]
        self.fill(np.vstack([points + across, (points - across)[::-1]]), colour, opacity)


def _cover(points: np.ndarray, region: np.ndarray) -> np.ndarray:
    """How much of each pixel the polygon covers. Drawn larger, as OpenCV's smooth edges are lumpy."""
    rows, columns = region.shape[:2]
    mask = np.zeros((4 * rows, 4 * columns), np.uint8)
    cv2.fillPoly(mask, [np.round(4 * points + 1.5).astype(np.int32)], (255,))
    for _ in range(2):  # Halving has a fast path.
        mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return mask / np.float32(255)
