"""The backgrounds of the sample album. Scenes are 4 wide and 3 high."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from tisc_desktop.sample.pen import WHITE, Colour, Pen, mix, oval

_WIDTH, _HEIGHT = 240, 180  # Enlarging this puts the background out of focus.


def _ridge(pen: Pen, random: np.random.Generator, level: float, swell: float, colour: Colour) -> None:
    x, (first, second) = np.linspace(-0.1, 4.1, 60), random.uniform(0, 6.3, 2)
    y = level + swell * (np.sin(1.3 * x + first) + 0.4 * np.sin(3.1 * x + second))
    pen.fill([*zip(x, y, strict=True), (4.1, 3.1), (-0.1, 3.1)], colour)


def _sun_and_clouds(pen: Pen, random: np.random.Generator, level: float) -> None:
    x = random.choice([0.5, 3.5]) + random.uniform(-0.2, 0.2)
    pen.fill(oval(x, level, 0.5), (255, 244, 200), 0.6, 0.15)
    pen.fill(oval(x, level, 0.26), (255, 246, 208))
    for left in (0.5, 2, 3.3):
        cloud = pen.moved(
            left + random.uniform(-0.4, 0.4), random.uniform(0.3, 1), scale=random.uniform(0.7, 1.1)
        )
        for puff in ((0, 0, 0.45, 0.11), (-0.1, -0.1, 0.18, 0.15), (0.14, -0.06, 0.16, 0.12)):
            cloud.fill(oval(*puff), (255, 250, 246))


def _trees(pen: Pen, random: np.random.Generator, ground: Colour, leaves: Colour) -> None:
    _sun_and_clouds(pen, random, 0.55)
    _ridge(pen, random, 1.75, 0.16, mix(ground, WHITE, 0.35))
    for x in (0.3, 0.9, 3.1, 3.7):
        tree = pen.moved(x + random.uniform(-0.2, 0.2), 2.3, scale=random.uniform(0.7, 1.15))
        tree.fill([(-0.04, 0.3), (-0.03, -0.6), (0.03, -0.6), (0.04, 0.3)], (134, 98, 76))
        tree.fill(oval(0, -0.75, 0.3, 0.42), mix(leaves, WHITE, random.uniform(0, 0.25)))
    _ridge(pen, random, 2.3, 0.1, ground)


def _park(pen: Pen, random: np.random.Generator) -> None:
    _trees(pen, random, (136, 194, 112), (70, 150, 104))


def _autumn(pen: Pen, random: np.random.Generator) -> None:
    _trees(pen, random, (222, 180, 100), (220, 110, 60))


def _beach(pen: Pen, random: np.random.Generator) -> None:
    _sun_and_clouds(pen, random, 0.6)
    for level, swell, colour in (
        (1.6, 0, (66, 164, 204)),
        (1.95, 0.03, (104, 200, 214)),
        (2.3, 0.07, WHITE),
        (2.38, 0.07, (246, 224, 178)),
    ):
        _ridge(pen, random, level, swell, colour)


def _sunset(pen: Pen, random: np.random.Generator) -> None:
    _sun_and_clouds(pen, random, 1.35)
    for level, colour in ((1.7, (214, 144, 160)), (2.1, (164, 116, 160)), (2.55, (112, 92, 146))):
        _ridge(pen, random, level, 0.17, colour)


def _party(pen: Pen, random: np.random.Generator) -> None:
    colours = ((240, 110, 110), (252, 204, 92), (96, 190, 176), (132, 150, 230))
    lowest = random.uniform(1.2, 2.8)
    for index, x in enumerate(np.arange(-0.1, 4, 0.36)):
        left, right = (0.36 - 0.06 * (edge - lowest) ** 2 for edge in (x, x + 0.32))
        pen.fill([(x, left), (x + 0.32, right), (x + 0.16, left + 0.36)], colours[index % 4])
    for x, colour in zip((0.25, 0.65, 3.35, 3.75), random.permutation(colours).tolist(), strict=True):
        balloon = pen.moved(x, random.uniform(1.1, 1.9))
        balloon.stroke([(0, 0), (0.03, 2)], WHITE, 0.01, taper=False)
        balloon.fill(oval(0, 0, 0.23, 0.28), colour)
        balloon.fill(oval(-0.08, -0.11, 0.04, 0.06), WHITE, 0.5)


def _evening(pen: Pen, random: np.random.Generator) -> None:
    for x, y, radius in random.uniform((0, 0, 0.05), (4, 2, 0.17), (22, 3)):
        pen.fill(oval(x, y, radius), (255, 220, 150), random.uniform(0.2, 0.7))
    _ridge(pen, random, 2.5, 0.12, (58, 66, 112))


@dataclass(frozen=True)
class Scene:
    sky: tuple[Colour, Colour]  # At the top and at the bottom.
    light: Colour  # What it multiplies red, green and blue by.
    scenery: Callable[[Pen, np.random.Generator], None]

    def background(self, size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
        canvas = np.linspace(*self.sky, _HEIGHT).astype(np.uint8)[:, None].repeat(_WIDTH, axis=1)
        self.scenery(Pen(canvas, np.eye(2, 3) * _WIDTH / 4), random)
        return cv2.resize(cv2.GaussianBlur(canvas, (0, 0), 0.7), size, interpolation=cv2.INTER_CUBIC)


SCENES = (
    Scene(((140, 200, 240), (240, 250, 244)), (1.0, 1.0, 0.98), _park),
    Scene(((255, 236, 214), (250, 208, 196)), (1.0, 0.98, 0.96), _party),
    Scene(((112, 190, 240), (250, 252, 250)), (1.03, 1.02, 1.0), _beach),
    Scene(((236, 150, 160), (255, 236, 150)), (1.02, 0.94, 0.88), _sunset),
    Scene(((184, 216, 226), (255, 236, 200)), (1.02, 0.98, 0.92), _autumn),
    Scene(((70, 88, 152), (186, 140, 176)), (0.93, 0.9, 0.94), _evening),
)
