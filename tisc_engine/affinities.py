"""From aligned frames, as unit rows (n, m), to the graph that Normalized Cuts divides."""

import numpy as np
from scipy import sparse

from tisc_engine import self_expression
from tisc_engine.warping import Frame, without_light

# Alignment wants a smooth reconstruction, and the final Z a sharper one.
_FINAL_LAM_SHARE = 0.4
_DETAIL_LAM = 5.0


def of_pixels(rows: np.ndarray, lam: float) -> np.ndarray:
    """The paper's: dense magnitudes of Z, after an alignment with this λ."""
    return self_expression.affinity(rows, lam * _FINAL_LAM_SHARE)


def of_details(rows: np.ndarray, frame: Frame, keep: int) -> sparse.csr_array:
    """The largest positive coefficients of the frames, less their lighting and what they all share."""
    details = np.zeros_like(rows)
    visible = np.flatnonzero(rows.any(axis=1))
    for index in visible:
        image = rows[index].reshape(frame.shape)
        details[index] = without_light(image / np.abs(image).max(), np.full(2, frame.radius)).ravel()
    if len(visible) > 2:
        shown = _unit(details[visible])
        details[visible] = _unit(shown - shown.mean(axis=0))
    return self_expression.sparse_affinity(details, _DETAIL_LAM, keep)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-2)
