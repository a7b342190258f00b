"""A short basis for descriptors, learnt from the collection itself."""

from dataclasses import dataclass

import numpy as np

from tisc_engine.neighbours import Callback, unit, unwatched

DIMENSIONS = 500


@dataclass(frozen=True)
class Basis:
    mean: np.ndarray  # (m,)
    axes: np.ndarray  # (m, d)
    chance: float  # The cosine that one pair of strangers in 1,000 exceeds.

    def project(self, descriptors: np.ndarray) -> np.ndarray:
        """Short unit vectors. A blank descriptor gives zeros."""
        return unit((descriptors - self.mean) @ self.axes) * descriptors.any(axis=1, keepdims=True)


def fit_basis(descriptors: np.ndarray, seed: int = 0, callback: Callback = unwatched) -> Basis:
    rows = descriptors[descriptors.any(axis=1)]
    if len(rows) < 3:
        return Basis(
            np.zeros(descriptors.shape[1], np.float32), np.zeros((descriptors.shape[1], 1), np.float32), 1
        )
    mean = rows.mean(axis=0)
    axes, energies = _principal_axes(rows - mean, seed, callback)
    axes = axes / np.sqrt(energies + 3)
    vectors = unit((rows[:400] - mean) @ axes)
    low, middle = np.quantile((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)], [0.16, 0.5])
    return Basis(mean, axes, float(2.7 * (middle - low)))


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
