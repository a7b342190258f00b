"""From aligned images to the graph that Normalized Cuts divides."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tisc_engine import self_expression
from tisc_engine.descriptors import Describer
from tisc_engine.neighbours import unit
from tisc_engine.transforms import compose, stretch_over
from tisc_engine.warping import Stack

# Alignment wants a smooth reconstruction, and the final Z a sharper one.
_FINAL_LAM_SHARE = 0.4
_EDGE_LAM = 3.0
_LARGEST_AREA = 96 * 72
_BATCH = 64


def of_pixels(rows: np.ndarray, lam: float) -> np.ndarray:
    """The paper's: dense magnitudes of Z on the unit rows of an alignment with this λ."""
    return self_expression.affinity(rows, lam * _FINAL_LAM_SHARE)


def of_edges(
    images: Sequence[np.ndarray], transforms: np.ndarray, frame_shape: tuple[int, int], keep: int
) -> sparse.csr_array:
    """The largest positive coefficients of Z on the gradient descriptors of the aligned images."""
    if not len(images):
        return sparse.csr_array((0, 0), dtype=np.float32)
    # As finely as the images allow, at least twice the frame, in the descriptor's multiples of 8 pixels.
    step = np.sqrt(np.median(np.abs(np.linalg.det(transforms[:, :, :2]))))
    zoom = min(max(step, 2), np.sqrt(_LARGEST_AREA / np.prod(frame_shape)))
    height, width = (8 * max(round(side * zoom / 8), 1) for side in frame_shape)
    describe = Describer((height, width), face=False)
    finer = compose(transforms, stretch_over((height, width), frame_shape))
    parts = []
    for first in range(0, len(images), _BATCH):
        part = slice(first, first + _BATCH)
        stack = Stack(images[part], finer[part], (height, width), blur=0.5)
        warped = stack.warp(np.zeros((len(stack), 0)))
        parts.append(describe(255 * warped.bordered[:, 1:-1, 1:-1]))
    edges = np.concatenate(parts)
    visible = edges.any(axis=1)
    if visible.sum() > 2:
        edges[visible] -= edges[visible].mean(axis=0, dtype=np.float64)
    # Copies of one image leave only rounding errors, which mustn't be scaled up.
    edges[np.vecdot(edges, edges) < 1e-3] = 0
    return self_expression.sparse_affinity(unit(edges), _EDGE_LAM, keep)
