"""A jointly aligned stack, kept so that new images can be aligned to it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tisc_engine.alignment import prior_weight_for_few
from tisc_engine.framing import Framing
from tisc_engine.reference import Reference
from tisc_engine.transforms import PARAMETER_COUNTS
from tisc_engine.warping import Stack


def fingerprints(greys: Sequence[np.ndarray], starts: np.ndarray) -> list[bytes]:
    """Equal for the same pixels under the same starting frame."""
    return [
        hashlib.sha256(f"{image.shape}{image.dtype}".encode() + start.tobytes() + image.tobytes()).digest()
        for image, start in zip(greys, starts, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class FittedStack:
    framing: Framing
    transform_type: str
    lam: float | None  # None if each image moved towards the mean.
    rows: np.ndarray  # (n, m), aligned and of unit length.
    offsets: dict[bytes, np.ndarray]  # By fingerprint.

    def align(self, greys: Sequence[np.ndarray], starts: np.ndarray) -> tuple[Stack, np.ndarray]:
        """The images' stack and their offsets. An image that was fitted keeps the place that it got then."""
        stack = self.framing.stack(greys, starts)
        offsets = np.zeros((len(greys), PARAMETER_COUNTS[self.transform_type]))
        if not offsets.size:
            return stack, offsets
        new = []
        for index, fingerprint in enumerate(fingerprints(greys, starts)):
            if fingerprint in self.offsets:
                offsets[index] = self.offsets[fingerprint]
            else:
                new.append(index)
        if new and self.rows.any():
            prior_weight = prior_weight_for_few(len(self.rows))
            offsets[new] = self._reference.align(stack.subset(new), self.transform_type, prior_weight)
        return stack, offsets

    @cached_property
    def _reference(self) -> Reference:
        if self.lam is None:
            total = self.rows.sum(axis=0, keepdims=True)
            return Reference(total / np.linalg.norm(total))
        # R has the rows' singular values and vectors, and no more rows than a frame has pixels.
        triangle = np.asarray(np.linalg.qr(self.rows.astype(np.float64), mode="r"))
        return Reference.of(triangle, self.lam, len(triangle))
