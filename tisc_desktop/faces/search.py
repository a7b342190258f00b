"""Where, at which sizes and at which angles a detector looks.

A few sweeps over the photo propose places. Each place is then inspected in a small upright crop,
which costs a fraction of a sweep, and which gives every face its box and score at one and the same size.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from tisc_desktop.faces.detection import Detection, covered, distinct
from tisc_desktop.faces.picture import Picture, bounding_box, face_frame, quarter_turns
from tisc_desktop.geometry import Box, GreenBox

# A smaller face is a smudge that nobody could name.
_SMALLEST_FACE = 10


@dataclass(frozen=True)
class Plan:
    """Sides are those of a square with the area that a sweep sees, in pixels."""

    close_up_side: int
    main_side: int
    sideways_side: int
    slanted_side: int  # For `slants`, and for upside down.
    slants: tuple[int, ...]  # In degrees, for a detector that misses tilted heads.
    smallest_face: int  # What a sweep sees reliably, in its own pixels.
    accepted: float  # The confidence that makes a face.
    sure: float  # The confidence that tells which way is up.


class Detector(ABC):
    name: str
    plan: Plan

    @abstractmethod
    def sweep(self, pixels: np.ndarray, largest: int) -> list[Detection]:
        """Places in `pixels` that may hold a roughly upright face. Those above `largest` aren't needed."""

    @abstractmethod
    def inspect(self, picture: Picture, candidate: Detection) -> Detection | None:
        """The face at a proposed place, if there is any sign of one."""


class Search:
    """The search of one photo. `checkpoint` is called between its steps, and may raise to stop it."""

    def __init__(self, detector: Detector, picture: Picture, checkpoint: Callable[[], None]) -> None:
        self._detector, self._plan = detector, detector.plan
        self._picture = picture
        self._checkpoint = checkpoint
        self._bounds = picture.bounds
        self._side = math.sqrt(self._bounds.width * self._bounds.height)
        self._step = max(self._side / self._plan.main_side, picture.step)
        self._found: list[Detection] = []
        self._sure: list[Detection] = []
        self._turns = 0

    def whole_photo(self, *, main_only: bool = False, likely_upright: bool = False) -> list[Detection]:
        """With `likely_upright`, a photo that seems to have no face gets only a coarse look on its side."""
        self._sweep_close_up(0)
        if main_only and any(self._is_portrait(face) for face in self._sure):
            return self._faces()
        self._sweep_main()
        for turns in (1, 3, 2):
            if not self._sure:
                self._sweep_close_up(turns)
                self._sweep(self._plan.slanted_side if turns == 2 else self._plan.sideways_side, turns * 90)
        for turns in () if likely_upright else (1, 3):
            if not self._sure:
                view = self._picture.cut(self._bounds, self._step).turned(turns)
                self._inspect(view, largest=2 * self._plan.smallest_face)
        if turns := self._commonest_turns():
            self._turns = turns
            self._sweep_close_up(turns)
            self._sweep_main()
        for slant in self._plan.slants:
            self._sweep(self._plan.slanted_side, self._turns * 90 + slant)
        return self._faces()

    def crowd(self) -> Box | None:
        """The part of the photo whose faces were so small that smaller ones may have been missed."""
        limit = 1.5 * self._plan.smallest_face * self._step
        small = [face for face in self._faces() if face.start.size < limit]
        if not small or self._step < 1.2:
            return None
        x, y, width, height = bounding_box(np.concatenate([face.box.corners for face in small]))
        across, down = (2 * limit, 8 * limit) if self._turns % 2 else (8 * limit, 2 * limit)
        return Box(x - across, y - down, width + 2 * across, height + 2 * down)

    def closer(self, region: Box, picture: Picture) -> list[Detection]:
        """All the faces, after another sweep of the region at up to twice the size."""
        self._picture = picture
        view = picture.cut(region, self._step / 2).turned(self._turns)
        if view.step > self._step / 1.25:
            view = _resampled(view, view.bounds, self._step / 1.25, self._turns * 90)
        self._inspect(view, largest=round(1.5 * self._plan.smallest_face * self._step / view.step))
        return self._faces()

    def _is_portrait(self, face: Detection) -> bool:
        """No face that only a finer sweep would see could be the main one instead."""
        central = math.dist(face.box.centre, self._bounds.centre) < 0.15 * self._side
        return central and face.start.size > 0.3 * self._side and quarter_turns(face.start.angle) == 0

    def _sweep_close_up(self, turns: int) -> None:
        # The margin lets a detector see a face that fills the frame.
        x, y, width, height = self._bounds
        margin = 0.25 * min(width, height)
        framed = Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)
        step = math.sqrt(framed.width * framed.height) / self._plan.close_up_side
        self._inspect(_resampled(self._picture, framed, step, turns * 90))

    def _sweep_main(self) -> None:
        self._inspect(self._picture.cut(self._bounds, self._step).turned(self._turns))

    def _sweep(self, side: int, degrees: float) -> None:
        step = max(self._side / side, self._picture.step * 1.5)
        self._inspect(_resampled(self._picture, self._bounds, step, degrees))

    def _inspect(self, view: Picture, largest: int | None = None) -> None:
        self._checkpoint()
        for proposed in self._detector.sweep(view.pixels, largest or max(view.pixels.shape)):
            self._checkpoint()
            candidate = proposed.mapped(view.to_photo)
            if any(_explains(face.box, candidate.box) for face in self._sure):
                continue
            face = self._detector.inspect(self._picture, candidate)
            if not face or face.confidence < self._plan.accepted or face.start.size < _SMALLEST_FACE:
                continue
            if covered(face.box, self._bounds) > 0.5:
                self._found.append(face)
                if face.confidence >= self._plan.sure:
                    self._sure.append(face)

    def _commonest_turns(self) -> int:
        votes = [0.0] * 4
        for face in distinct(self._sure):
            votes[quarter_turns(face.start.angle)] += face.confidence
        return votes.index(max(votes))

    def _faces(self) -> list[Detection]:
        """A face that lies another way than the photo is more often a false box, so it has to be sure."""
        upright = [face for face in self._found if quarter_turns(face.start.angle) == self._turns]
        return distinct(self._sure + upright)


def _explains(face: Box, candidate: Box) -> bool:
    return candidate.width < 2 * face.width and covered(face, candidate) > 0.7


def _resampled(picture: Picture, region: Box, step: float, degrees: float) -> Picture:
    """All of the region, on black, turned so that a face that leans this far clockwise stands upright."""
    angle = math.radians(degrees)
    cosine, sine = abs(math.cos(angle)), abs(math.sin(angle))
    width, height = region.width * cosine + region.height * sine, region.width * sine + region.height * cosine
    # A slanted panorama would otherwise need a canvas many times its own area.
    step *= max(math.sqrt(width * height / (region.width * region.height) / 2.5), 1)
    columns, rows = max(round(width / step), 1), max(round(height / step), 1)
    to_photo = face_frame(GreenBox(*region.centre, step, angle), 1, 1)
    to_photo[:, 2] -= to_photo[:, :2] @ ((columns - 1) / 2, (rows - 1) / 2)
    return Picture(picture.warp(to_photo, (columns, rows), cv2.BORDER_CONSTANT), to_photo)
