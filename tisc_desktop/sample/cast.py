"""The six characters of the sample album. Lengths are in face coordinates; shapes give their right half."""

from dataclasses import dataclass

from tisc_desktop.sample.pen import Colour, Points


@dataclass(frozen=True)
class Character:
    skin: Colour
    hair: Colour
    iris: Colour
    lips: Colour
    jaw: tuple[float, float]  # Half its width, and the chin's height.
    eye: tuple[float, float, float]  # From the middle, half its width, half its height.
    brow: tuple[float, float, float]  # Height, arch, thickness.
    nose: tuple[float, float]  # Half its width, and the tip's height.
    mouth: tuple[float, float, float]  # Half its width, its height, how far it opens.
    hair_behind: Points
    hair_in_front: Points
    parting: Points = ()  # A whole shape: the hair that isn't symmetric.
    curls: bool = False
    lashes: bool = False
    freckles: bool = False
    wrinkles: bool = False
    beard: bool = False
    moustache: bool = False
    earrings: Colour | None = None
    glasses: Colour | None = None
    lens: Points = ()  # A whole shape, around the middle of the eye.


# fmt: off
CAST = (
    Character(
        skin=(250, 212, 184), hair=(196, 88, 42), iris=(62, 122, 84), lips=(214, 104, 100),
        jaw=(0.33, 0.52), eye=(0.195, 0.078, 0.058), brow=(-0.245, 0.035, 0.026), nose=(0.05, 0.10),
        mouth=(0.125, 0.265, 0.085), lashes=True, freckles=True,
        hair_behind=[(0.25, -0.82), (0.58, -0.55), (0.56, 0.0), (0.70, 0.45), (0.58, 0.85), (0.2, 0.8)],
        hair_in_front=[(0.25, -0.76), (0.50, -0.50), (0.47, 0.05), (0.36, -0.30), (0.3, -0.33), (0.1, -0.35)],
    ),
    Character(
        skin=(226, 172, 132), hair=(108, 72, 50), iris=(84, 54, 38), lips=(190, 108, 96),
        jaw=(0.42, 0.60), eye=(0.17, 0.068, 0.040), brow=(-0.215, 0.012, 0.058), nose=(0.075, 0.135),
        mouth=(0.14, 0.30, 0.085), beard=True, moustache=True,
        hair_behind=[(0.25, -0.78), (0.50, -0.58), (0.45, -0.05), (0.2, 0.0)],
        hair_in_front=[(0.25, -0.74), (0.47, -0.55), (0.43, -0.05), (0.36, -0.3), (0.34, -0.5), (0.1, -0.47)],
        parting=[(-0.42, -0.50), (-0.38, -0.82), (0.10, -0.92), (0.44, -0.80), (0.25, -0.50), (-0.1, -0.43)],
    ),
    Character(
        skin=(176, 118, 82), hair=(42, 30, 34), iris=(60, 36, 28), lips=(140, 62, 66),
        jaw=(0.34, 0.55), eye=(0.19, 0.085, 0.046), brow=(-0.245, 0.032, 0.034), nose=(0.072, 0.105),
        mouth=(0.15, 0.285, 0.075), curls=True, lashes=True, earrings=(248, 200, 84),
        hair_behind=[(0.25, -0.95), (0.66, -0.68), (0.72, -0.20), (0.50, 0.15), (0.2, 0.1)],
        hair_in_front=[(0.25, -0.78), (0.50, -0.55), (0.44, -0.15), (0.34, -0.42), (0.1, -0.56)],
    ),
    Character(
        skin=(242, 198, 170), hair=(164, 160, 164), iris=(74, 108, 146), lips=(186, 112, 104),
        jaw=(0.41, 0.58), eye=(0.18, 0.064, 0.042), brow=(-0.245, 0.025, 0.05), nose=(0.08, 0.12),
        mouth=(0.13, 0.315, 0.0), wrinkles=True, moustache=True, glasses=(72, 54, 48),
        lens=[(-0.13, -0.085), (0, -0.095), (0.15, -0.09), (0.14, 0.105), (0, 0.115), (-0.12, 0.105)],
        hair_behind=[(0.3, -0.55), (0.54, -0.50), (0.53, -0.10), (0.3, 0.0)],
        hair_in_front=(),
    ),
    Character(
        skin=(240, 200, 160), hair=(36, 34, 48), iris=(52, 36, 32), lips=(206, 110, 100),
        jaw=(0.38, 0.50), eye=(0.205, 0.072, 0.036), brow=(-0.235, 0.02, 0.034), nose=(0.058, 0.085),
        mouth=(0.125, 0.265, 0.0),
        hair_behind=[(0.25, -0.82), (0.56, -0.58), (0.47, -0.02), (0.2, 0.0)],
        hair_in_front=[(0.25, -0.76), (0.50, -0.55), (0.44, -0.05), (0.36, -0.34), (0.1, -0.55)],
        parting=[(0.3, -0.7), (-0.3, -0.8), (-0.52, -0.40), (-0.42, -0.22), (-0.42, -0.22), (0.15, -0.36)],
    ),
    Character(
        skin=(228, 178, 140), hair=(150, 150, 166), iris=(92, 60, 40), lips=(184, 76, 92),
        jaw=(0.35, 0.54), eye=(0.175, 0.066, 0.048), brow=(-0.27, 0.035, 0.028), nose=(0.06, 0.11),
        mouth=(0.15, 0.29, 0.0), lashes=True, wrinkles=True, earrings=(250, 246, 240), glasses=(200, 84, 104),
        lens=[(-0.06, -0.14), (0.06, -0.14), (0.14, -0.06), (0.14, 0.06), (0.06, 0.14), (-0.06, 0.14),
              (-0.14, 0.06), (-0.14, -0.06)],
        hair_behind=[(0.1, -1.04), (0.25, -0.92), (0.15, -0.76), (0.15, -0.76),
                     (0.55, -0.62), (0.52, 0.0), (0.2, 0.1)],
        hair_in_front=[(0.25, -0.76), (0.5, -0.55), (0.45, -0.1), (0.33, -0.38), (0.05, -0.48), (0.01, -0.6)],
    ),
)
# fmt: on
