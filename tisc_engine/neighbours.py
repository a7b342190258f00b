"""Each unit vector's nearest others by cosine: exactly, approximately, or for new vectors only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Told the share of the work that is done. It cancels by raising.
Callback = Callable[[float], None]

NEIGHBOURS = 20
LARGEST_EXACT = 12_000
_STEPS = 2**15 - 1  # Cosines are kept as whole multiples of 1 / _STEPS.
_INDEX_BITS = 24
_EMPTY = (1 << 16 + _INDEX_BITS) - 1
_QUERY_BLOCK, _TARGET_BLOCK = 512, 4096
_CELL_SIZE = 160
_CELL_ROUNDS = 4
_FIRST_CELLS = 3
_SEARCHED_SHARE = 0.11  # Of all pairs.


def unwatched(share: float) -> None:
    """The callback of a caller that doesn't watch."""


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at length 1, in float32. A row of zeros stays so."""
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows))[..., None], 1e-12)


@dataclass(frozen=True)
class Graph:
    """Row i lists the vectors nearest to vector i, the nearest first. Both arrays have shape (n, k)."""

    indices: np.ndarray  # int32, and -1 where there are fewer than k.
    steps: np.ndarray  # int16

    @property
    def cosines(self) -> np.ndarray:
        return self.steps / np.float32(_STEPS)

    def edges(self, least: float) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each edge whose cosine is at least `least`."""
        rows, ranks = np.nonzero((self.steps >= least * _STEPS) & (self.indices >= 0))
        return rows, self.indices[rows, ranks]


class _Shortlists:
    """The best k candidates so far for each query.

    A candidate is one integer (query, distance, target), so that a plain sort ranks them and shows repeats.
    """

    def __init__(self, count: int, k: int) -> None:
        self.floors = np.full(count, -np.inf, np.float32)  # What a candidate must beat.
        self._kept = np.full((count, k), _EMPTY, np.uint64)
        self._waiting: list[np.ndarray] = []

    def offer(self, queries: np.ndarray, targets: np.ndarray, cosines: np.ndarray) -> None:
        """Consider a block of cosines, shape (queries, targets), in which -inf marks a pair to pass over."""
        k, floors = self._kept.shape[1], self.floors[queries]
        fresh = np.flatnonzero(floors == -np.inf)
        if len(fresh) and len(targets) > k:
            floors[fresh] = np.partition(cosines[fresh], -k, axis=1)[:, -k] - 1 / _STEPS
        rows, columns = np.divmod(np.flatnonzero(cosines > floors[:, None]), len(targets))
        self.add(queries[rows], targets[columns], np.rint(cosines[rows, columns].clip(-1, 1) * _STEPS))

    def add(self, queries: np.ndarray, targets: np.ndarray, steps: np.ndarray) -> None:
        distances = (_STEPS - steps.astype(np.int64)).astype(np.uint64)
        self._waiting.append(
            (queries.astype(np.uint64) << 16 | distances) << _INDEX_BITS | targets.astype(np.uint64)
        )

    def settle(self) -> None:
        """Take in the waiting candidates, which raises the floors."""
        if not self._waiting:
            return
        k, shift = self._kept.shape[1], 16 + _INDEX_BITS
        waiting, self._waiting = np.concatenate(self._waiting), []
        touched = np.flatnonzero(np.bincount((waiting >> shift).astype(np.intp)))
        heads = touched.astype(np.uint64) << shift
        keys = np.sort(np.concatenate([waiting, (heads[:, None] | self._kept[touched]).ravel()]))
        keys = keys[(np.diff(keys, prepend=~keys[:1]) != 0) | (keys & _EMPTY == _EMPTY)]
        self._kept[touched] = keys[np.searchsorted(keys, heads)[:, None] + np.arange(k)] & _EMPTY
        last = self._kept[touched, -1]
        self.floors[touched] = np.where(last == _EMPTY, -np.inf, 1 - ((last >> _INDEX_BITS) - 0.5) / _STEPS)

    def graph(self) -> Graph:
        self.settle()
        indices = (self._kept & (1 << _INDEX_BITS) - 1).astype(np.int32)
        indices[self._kept == _EMPTY] = -1
        return Graph(indices, (_STEPS - (self._kept >> _INDEX_BITS).astype(np.int32)).astype(np.int16))


def nearest(queries: np.ndarray, targets: np.ndarray, k: int, callback: Callback = unwatched) -> Graph:
    """The k targets nearest to each query, exactly. Given one array twice, no vector lists itself."""
    best = _Shortlists(len(queries), k)
    _compare(best, queries, np.arange(len(queries)), targets, np.arange(len(targets)), callback)
    return best.graph()


def build_graph(vectors: np.ndarray, seed: int = 0, callback: Callback = unwatched) -> Graph:
    """The neighbour graph of unit vectors, shape (n, d): exact up to `LARGEST_EXACT` of them."""
    if len(vectors) <= LARGEST_EXACT:
        return nearest(vectors, vectors, NEIGHBOURS, callback)
    return approximate_graph(vectors, seed, callback)


def update_graph(
    graph: Graph, moved_to: np.ndarray, vectors: np.ndarray, seed: int = 0, callback: Callback = unwatched
) -> Graph:
    """The graph of `vectors`, from an earlier one whose vector i is now at `moved_to[i]`, or gone (-1)."""
    stayed = np.flatnonzero(moved_to >= 0)
    rows, before = moved_to[stayed], graph.indices[stayed]
    indices = np.where(before >= 0, moved_to[before], -1)
    everyone = np.arange(len(vectors))
    new = np.setdiff1d(everyone, rows, assume_unique=True)
    intact = np.count_nonzero((before >= 0) & (indices < 0), axis=1) == 0
    unsure = np.concatenate([new, rows[~intact]])
    if len(unsure) > _SEARCHED_SHARE * len(vectors):
        return build_graph(vectors, seed, callback)
    best = _Shortlists(len(vectors), NEIGHBOURS)
    known = (indices >= 0) & intact[:, None]
    best.add(rows[np.nonzero(known)[0]], indices[known], graph.steps[stayed][known])
    best.settle()
    _compare(best, vectors, unsure, vectors, everyone, lambda share: callback(share / 2))
    _compare(best, vectors, rows[intact], vectors, new, lambda share: callback((1 + share) / 2))
    return best.graph()


def _compare(
    best: _Shortlists,
    queries: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    columns: np.ndarray,
    callback: Callback,
) -> None:
    """Offer every pair of these rows and columns. The columns are in rising order."""
    for start in range(0, len(columns), _TARGET_BLOCK):
        some_columns = columns[start : start + _TARGET_BLOCK]
        block = targets[some_columns]
        for first in range(0, len(rows), _QUERY_BLOCK):
            callback((start + len(block) * first / len(rows)) / len(columns))
            some_rows = rows[first : first + _QUERY_BLOCK]
            cosines = queries[some_rows] @ block.T
            if queries is targets:
                _hide_selves(cosines, some_rows, some_columns)
            best.offer(some_rows, some_columns, cosines)
        best.settle()


def _hide_selves(cosines: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    places = np.searchsorted(columns, rows).clip(max=len(columns) - 1)
    found = np.flatnonzero(columns[places] == rows)
    cosines[found, places[found]] = -np.inf


def approximate_graph(vectors: np.ndarray, seed: int = 0, callback: Callback = unwatched) -> Graph:
    """Divide the vectors into cells, and compare each vector only with the cells that might improve its list.

    A face of someone often photographed finds its neighbours in a few cells. The work that this saves goes to
    strangers, whose neighbours lie all over.
    """
    count = len(vectors)
    cell_of = _cells(vectors, seed, lambda share: callback(0.1 * share))
    cells = members_of(cell_of)
    means = np.array([vectors[cell].mean(axis=0) for cell in cells])
    best = _Shortlists(count, NEIGHBOURS)

    def visit(number: int, rows: np.ndarray) -> None:
        for start in range(0, len(cells[number]), _TARGET_BLOCK):
            columns = cells[number][start : start + _TARGET_BLOCK]
            block, step = vectors[columns], _QUERY_BLOCK * _TARGET_BLOCK // 4 // len(columns)
            for first in range(0, len(rows), step):
                some_rows = rows[first : first + step]
                cosines = vectors[some_rows] @ block.T
                _hide_selves(cosines, some_rows, columns)
                best.offer(some_rows, columns, cosines)

    likeliest = nearest(vectors, means, _FIRST_CELLS, lambda _: callback(0.1)).indices
    for rank, choices in enumerate(likeliest.T):
        for number in range(len(cells)):
            callback(0.1 + 0.1 * (rank + number / len(cells)) / _FIRST_CELLS)
            visit(number, np.flatnonzero(choices == number))
        best.settle()

    # How far a cell's mean falls short of a list, in units of the cell's spread, says how little it promises.
    spreads = np.sqrt(np.maximum(1 - np.vecdot(means, means), 1e-4))
    sample = np.random.default_rng(seed).permutation(count)[:2000]
    shortfalls = (best.floors[sample, None] - vectors[sample] @ means.T) / spreads
    order = np.argsort(shortfalls, axis=None)
    work = np.cumsum(np.bincount(cell_of)[order % len(cells)])
    limit = shortfalls.flat[order[np.searchsorted(work, _SEARCHED_SHARE * work[-1])]]
    for start in range(0, len(cells), 32):
        callback(0.2 + 0.8 * start / len(cells))
        reach = means[start : start + 32] @ vectors.T + limit * spreads[start : start + 32, None]
        for number, promising in enumerate(reach > best.floors, start):
            callback(0.2 + 0.8 * number / len(cells))
            rows = np.flatnonzero(promising)
            visit(number, rows[(likeliest[rows] != number).all(axis=1)])
        best.settle()
    return best.graph()


def _cells(vectors: np.ndarray, seed: int, callback: Callback) -> np.ndarray:
    """Each vector's cell, numbered without gaps, from a few rounds of spherical k-means on a sample."""
    wanted = min(len(vectors) // _CELL_SIZE + 1, 2000)
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[: 50 * wanted]]
    centres = sample[:wanted]
    for _ in range(_CELL_ROUNDS):
        cell_of = _closest(sample, centres, lambda _: callback(0))
        centres = unit(np.array([sample[cell].sum(axis=0) for cell in members_of(cell_of)]))
    return np.unique(_closest(vectors, centres, callback), return_inverse=True)[1]


def _closest(vectors: np.ndarray, centres: np.ndarray, callback: Callback) -> np.ndarray:
    closest = np.empty(len(vectors), np.intp)
    for first in range(0, len(vectors), _TARGET_BLOCK):
        callback(first / len(vectors))
        closest[first : first + _TARGET_BLOCK] = (vectors[first : first + _TARGET_BLOCK] @ centres.T).argmax(
            axis=1
        )
    return closest


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label that occurs, in the order of the labels. Negative labels are left out."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] >= 0]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
