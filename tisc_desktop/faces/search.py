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


@dataclass(frozen=True)
class Plan:
    """Sides are those of a square with the area that a sweep sees, in pixels."""

    close_up_side: int
    main_side: int
    turned_side: int
    tilts: tuple[float, ...]  # Further sweeps at `turned_side`, in degrees.
    smallest_face: int  # What a sweep sees reliably, in its own pixels.
    accepted: float  # The confidence that makes a face.
    sure: float  # The confidence that tells which way is up.


class Detector(ABC):
    name: str
    plan: Plan

    @abstractmethod
    def prepare(self, picture: Picture) -> Picture:
        """The picture with the channels that this detector reads."""

    @abstractmethod
    def sweep(self, pixels: np.ndarray, *, close_up: bool) -> list[Detection]:
        """Places that may hold a roughly upright face, in the coordinates of `pixels`."""

    @abstractmethod
    def inspect(self, picture: Picture, candidate: Detection) -> Detection | None:
        """The face at a proposed place, if there is any sign of one."""


class Search:
    """The search of one photo. `checkpoint` is called between its steps, and may raise to stop it."""

    def __init__(self, detector: Detector, picture: Picture, checkpoint: Callable[[], None]) -> None:
        self._detector, self._plan = detector, detector.plan
        self._picture = detector.prepare(picture)
        self._checkpoint = checkpoint
        self._bounds = picture.bounds
        self._side = math.sqrt(self._bounds.width * self._bounds.height)
        self._found: list[Detection] = []
        self._turns = 0
        self._step = max(self._side / self._plan.main_side, picture.step)

    def whole_photo(self, *, main_only: bool = False) -> list[Detection]:
        self._sweep_close_up()
        if main_only and any(self._is_portrait(face) for face in self._sure()):
            return self._faces()
        self._sweep_main()
        if not self._sure():
            for turns in (1, 3, 2):
                self._sweep(self._plan.turned_side, turns * 90)
                if self._sure():
                    break
        if turns := self._commonest_turns():
            self._turns = turns
            self._sweep_close_up()
            self._sweep_main()
        for tilt in self._plan.tilts:
            self._sweep(self._plan.turned_side, self._turns * 90 + tilt)
        return self._faces()

    def crowd(self) -> Box | None:
        """The part of the photo whose faces were so small that smaller ones may have been missed."""
        small = [
            face for face in self._faces() if face.start.size < 1.6 * self._plan.smallest_face * self._step
        ]
        if not small:
            return None
        around = bounding_box(np.concatenate([face.box.corners for face in small]))
        margin = 3 * max(face.start.size for face in small)
        across, down = (3 * margin, margin) if self._turns % 2 == 0 else (margin, 3 * margin)
        return Box(around.x - across, around.y - down, around.width + 2 * across, around.height + 2 * down)

    def closer(self, region: Box, picture: Picture) -> list[Detection]:
        """All the faces, after another sweep of the region at twice the size."""
        self._picture = self._detector.prepare(picture)
        view = self._picture.cut(region, self._step / 2).turned(self._turns)
        if view.step > self._step / 1.5:
            view = _resampled(view, view.bounds, self._step / 1.5, self._turns * 90)
        self._inspect(view, close_up=False)
        return self._faces()

    def _is_portrait(self, face: Detection) -> bool:
        """No face that only a finer sweep would see could be the main one instead."""
        central = math.dist(face.box.centre, self._bounds.centre) < 0.15 * self._side
        return central and face.start.size > 0.3 * self._side and quarter_turns(face.start.angle) == 0

    def _sweep_close_up(self) -> None:
        # The margin lets a detector see a face that fills the frame.
        margin = 0.2 * min(self._bounds.width, self._bounds.height)
        x, y, width, height = self._bounds
        framed = Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)
        step = math.sqrt(framed.width * framed.height) / self._plan.close_up_side
        self._inspect(_resampled(self._picture, framed, step, self._turns * 90), close_up=True)

    def _sweep_main(self) -> None:
        self._inspect(self._picture.cut(self._bounds, self._step).turned(self._turns), close_up=False)

    def _sweep(self, side: int, degrees: float) -> None:
        step = max(self._side / side, self._picture.step * 2.5)
        self._inspect(_resampled(self._picture, self._bounds, step, degrees), close_up=False)

    def _inspect(self, view: Picture, *, close_up: bool) -> None:
        self._checkpoint()
        for proposed in self._detector.sweep(view.pixels, close_up=close_up):
            self._checkpoint()
            candidate = proposed.mapped(view.to_photo)
            if any(covered(candidate.box, face.box) > 0.7 for face in self._sure()):
                continue
            face = self._detector.inspect(self._picture, candidate)
            if face and face.confidence >= self._plan.accepted and covered(face.box, self._bounds) > 0.5:
                self._found.append(face)

    def _sure(self) -> list[Detection]:
        return [face for face in self._found if face.confidence >= self._plan.sure]

    def _commonest_turns(self) -> int:
        votes = [0.0] * 4
        for face in distinct(self._sure()):
            votes[quarter_turns(face.start.angle)] += face.confidence
        return votes.index(max(votes))

    def _faces(self) -> list[Detection]:
        """A face that lies another way than the photo is more often a false box, so it has to be sure."""
        return distinct(
            [
                face
                for face in self._found
                if quarter_turns(face.start.angle) == self._turns or face.confidence >= self._plan.sure
            ]
        )


def _resampled(picture: Picture, region: Box, step: float, degrees: float) -> Picture:
    """All of the region, on black, turned so that a face that leans this far clockwise stands upright."""
    angle = math.radians(degrees)
    cosine, sine = abs(math.cos(angle)), abs(math.sin(angle))
    columns = max(round((region.width * cosine + region.height * sine) / step), 1)
    rows = max(round((region.width * sine + region.height * cosine) / step), 1)
    to_photo = face_frame(GreenBox(*region.centre, step, angle), 1, 1)
    to_photo[:, 2] -= to_photo[:, :2] @ ((columns - 1) / 2, (rows - 1) / 2)
    return Picture(picture.warp(to_photo, (columns, rows), cv2.BORDER_CONSTANT), to_photo)
