"""Normalized Cuts on a symmetric, non-negative affinity, dense or sparse."""

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lobpcg
from sklearn.cluster import KMeans

Affinity = np.ndarray | sparse.sparray | sparse.spmatrix

_LARGEST_DENSE = 1500
_MOST_ESTIMATED = 50
# Added to every degree, as a share of the mean, so that a stray pair doesn't take a cluster for itself.
_DEGREE_FLOOR = 0.05


def normalized_cuts(affinity: Affinity, n_clusters: int | None, seed: int = 0) -> np.ndarray:
    """A label for each item, numbered from 0. With `n_clusters=None` the widest eigengap sets the number."""
    count = affinity.shape[0]
    if n_clusters is not None and not 1 <= n_clusters <= count:
        raise ValueError(f"n_clusters must be between 1 and the number of items, {count}; got {n_clusters}.")
    if n_clusters == count:
        return np.arange(count)
    if n_clusters == 1 or count < 3:
        return np.zeros(count, np.intp)
    wanted = n_clusters or min(_MOST_ESTIMATED, count // 2) + 1
    degrees = np.asarray(affinity.sum(axis=1), np.float64).ravel()
    scale = sparse.diags_array((degrees + (_DEGREE_FLOOR * degrees.mean() or 1)) ** -0.5)
    values, vectors = _leading_eigenvectors(scale @ affinity @ scale, wanted, seed)
    n_clusters = n_clusters or int(np.argmax(-np.diff(values))) + 1
    points = vectors[:, :n_clusters]
    points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
    # An item with no edge, such as a blank image, joins a cluster but doesn't found one.
    weights = np.where(degrees > 0, 1, 1e-6)
    restarts = int(np.clip(2e7 // (count * n_clusters**2), 1, 20))
    means = KMeans(n_clusters, n_init=restarts, random_state=seed)
    return means.fit_predict(points, sample_weight=weights).astype(np.intp)


def _leading_eigenvectors(matrix: Affinity, wanted: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    count = matrix.shape[0]
    # A block method finds each of a graph's equal eigenvalues, which Lanczos may miss.
    block = wanted + 8
    if count <= max(_LARGEST_DENSE, 5 * block):
        values, vectors = np.linalg.eigh(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
    else:
        guess = np.random.default_rng(seed).standard_normal((count, block))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # The spare vectors may lag.
            values, vectors = lobpcg(matrix, guess, tol=1e-3, maxiter=100)
    order = np.argsort(-values)[:wanted]
    return values[order], vectors[:, order]
