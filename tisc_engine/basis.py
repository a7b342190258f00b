"""A short basis for descriptors, learnt from the collection itself."""

from dataclasses import dataclass

import numpy as np

from tisc_engine.merging import Centroids
from tisc_engine.neighbours import Callback, unit, unwatched

DIMENSIONS = 500
# Axes with more energy than this, which hold mostly pose and light, are levelled down to it.
_RIDGE = 0.6
_SPREAD_SAMPLE = 1000
# The spread of a handful of items, and how many measured pairs that guess is worth.
_USUAL_SPREAD, _USUAL_PAIRS = 0.07, 30


@dataclass(frozen=True)
class Basis:
    mean: np.ndarray  # (m,)
    axes: np.ndarray  # (m, d)
    spread: float  # The standard deviation of the cosine between the short vectors of unrelated items.
    cohesion: float  # The mean cosine between two descriptors.

    def project(self, descriptors: np.ndarray) -> np.ndarray:
        """Short unit vectors. A blank descriptor gives zeros."""
        return unit((descriptors - self.mean) @ self.axes) * descriptors.any(axis=1, keepdims=True)


def fit_basis(descriptors: np.ndarray, seed: int = 0, callback: Callback = unwatched) -> Basis:
    """From unit descriptors, shape (n, m), in random order. Fewer than three make every vector zero."""
    rows, width = descriptors[descriptors.any(axis=1)], descriptors.shape[1]
    count = len(rows)
    if count < 3 or np.ptp(rows, axis=0).max() < 1e-4:
        return Basis(np.zeros(width, np.float32), np.zeros((width, 1), np.float32), _USUAL_SPREAD, 0.0)
    mean = rows.mean(axis=0)
    rows -= mean
    axes, energies = _principal_axes(rows, seed, callback)
    axes /= np.sqrt(energies + _RIDGE)
    vectors = unit(rows[:_SPREAD_SAMPLE] @ axes)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    # Below the median nearly all pairs are unrelated, whatever the mix of people.
    low, middle = np.quantile(cosines, [0.16, 0.5])
    spread = np.average([middle - low, _USUAL_SPREAD], weights=[len(cosines), _USUAL_PAIRS])
    return Basis(mean, axes, float(spread), float((count * mean @ mean - 1) / (count - 1)))


def discriminant(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Unit vectors in which the ways that items differ within their clusters count for less."""
    centroids = Centroids.of(vectors, labels, labels.max() + 1)
    within = vectors - (centroids.sums[labels] / centroids.sizes[labels, None]).astype(np.float32)
    energies, turns = np.linalg.eigh(within.T @ within)
    return unit(vectors @ (turns / np.sqrt(np.maximum(energies, 0) + energies.mean() / 2 + 1e-6)))


def _principal_axes(rows: np.ndarray, seed: int, callback: Callback) -> tuple[np.ndarray, np.ndarray]:
    """The leading axes of the rows, shape (m, d), and the sum of squares along each.

    Subspace iteration takes only short steps, between which a caller can cancel.
    """
    spare, rounds = DIMENSIONS + 100, 3
    if len(rows) > spare:
        span = rows[np.random.default_rng(seed).permutation(len(rows))[:spare]]
        for done in range(rounds):
            callback(done / rounds)
            weights = rows @ _orthogonal_axes(span)[0]
            callback((done + 0.5) / rounds)
            span = _orthogonal_axes(weights.T)[0].T @ rows
        rows = span
    axes, energies = _orthogonal_axes(rows)
    return axes[:, :DIMENSIONS], energies[:DIMENSIONS]


def _orthogonal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    energies, turns = np.linalg.eigh(rows @ rows.T)
    kept = np.flatnonzero(energies > max(1e-5 * energies[-1], 1e-8))[::-1]
    return rows.T @ (turns[:, kept] / np.sqrt(energies[kept])), energies[kept]
