"""Refuse bad input with an error that names it."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# OpenCV addresses pixels with 16-bit coordinates.
LONGEST_SIDE = 32_000


def one_of(name: str, value: Any, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}.")


def flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


def whole_number(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r}.")


def number(name: str, value: Any, least: float, most: float = math.inf) -> None:
    if not isinstance(value, Real) or not (math.isfinite(value) and least <= float(value) <= most):
        wanted = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
        raise ValueError(f"{name} must be a finite number {wanted}; got {value!r}.")


def frame_shape(value: Any) -> tuple[int, int]:
    sides = list(value) if isinstance(value, Iterable) else []
    if len(sides) != 2 or not all(isinstance(side, Integral) and 2 <= int(side) <= 1024 for side in sides):
        raise ValueError(f"frame_shape must be (height, width), each from 2 to 1024; got {value!r}.")
    return int(sides[0]), int(sides[1])


def images(value: Iterable[ArrayLike]) -> list[np.ndarray]:
    if not isinstance(value, Iterable):
        raise ValueError(f"images must be a sequence of 2-D arrays; got {type(value).__name__}.")
    arrays = [_real_array(f"images[{index}]", image) for index, image in enumerate(value)]
    for index, image in enumerate(arrays):
        if image.ndim != 2 or not image.size or max(image.shape) > LONGEST_SIDE:
            raise ValueError(
                f"images[{index}] must be a 2-D grey image with sides from 1 to {LONGEST_SIDE}; "
                f"got shape {image.shape}."
            )
    return arrays


def initial_transforms(value: ArrayLike, count: int) -> np.ndarray:
    matrices = _real_array("initial_transforms", value).astype(np.float64)
    if matrices.shape != (count, 2, 3):
        raise ValueError(f"initial_transforms must have shape ({count}, 2, 3); got {matrices.shape}.")
    flat = np.flatnonzero(np.abs(np.linalg.det(matrices[:, :, :2])) < 1e-12)
    if len(flat):
        raise ValueError(
            f"initial_transforms[{flat[0]}] must be invertible; got {matrices[flat[0]].tolist()}."
        )
    return matrices


def _real_array(name: str, value: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be an array; got rows of unequal length.") from error
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} must hold real numbers; got dtype {array.dtype}.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite; it holds NaN or infinity.")
    return array
