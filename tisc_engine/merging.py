"""Bottom-up merging over a neighbour graph, for when the number of clusters is unknown."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tisc_engine.constraints import Barriers, Constraints
from tisc_engine.neighbours import Callback, Graph, members_of, nearest, unit, unwatched

_LEVELS = 12
_FAMILIAR_SHARE = 0.02
_CANDIDATES = 4
_USUAL_COPIES = 8
_ROUNDING = 1e-5
_EDGE_BLOCK = 2048
# Edges further below the threshold than this share of it are left to the search among centroids.
_EDGE_SLACK = 0.3
# Two clusters share sources by accident (a mirror, a collage) if at most this share of the smaller one's.
ACCIDENT = 0.1


@dataclass(frozen=True)
class Thresholds:
    join: float  # The least likeness at which two clusters merge.
    found: float  # The least mean cosine of a cluster of two. That of n items may be √(n − 1) times lower.
    copy: float  # From this cosine on, two items are one picture.
    leniency: float = 0.0  # How much easier it is to join a cluster that holds much of the collection.

    def allowance(self, shares: np.ndarray | float) -> np.ndarray:
        """What is added to the likeness when the larger cluster holds this share of the items.

        Someone who is in every fifth photo is a likelier match, beforehand, than someone who is in two.
        """
        return self.leniency * np.log1p(shares / _FAMILIAR_SHARE)


def likeness(dots: np.ndarray, lengths: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The mean of two cosines: between two clusters' centroids, and averaged over their pairs of items.

    It takes the dot product of the clusters' sums, the product of the sums' lengths, and that of the sizes.
    Centroids alone let large clusters swallow each other, and pairs alone leave varied ones in pieces.
    """
    return dots * (0.5 / (lengths + 1e-9) + 0.5 / pairs)


class Centroids:
    """The sum and size of each cluster."""

    def __init__(self, sums: np.ndarray, sizes: np.ndarray) -> None:
        self.sums, self.sizes = sums, sizes.astype(np.int64)
        self.lengths = np.sqrt(np.vecdot(sums, sums)).astype(np.float64)

    @classmethod
    def of(cls, vectors: np.ndarray, labels: np.ndarray, count: int) -> "Centroids":
        """Of the clusters 0 to `count` - 1. Items with a negative label are left out."""
        items = np.flatnonzero(labels >= 0)
        ones = np.ones(len(items), np.float32)
        membership = sparse.csr_array((ones, (labels[items], items)), shape=(count, len(vectors)))
        return cls(membership @ vectors, np.bincount(labels[items], minlength=count))

    def likeness(self, these: np.ndarray, those: np.ndarray, callback: Callback = unwatched) -> np.ndarray:
        dots = np.empty(len(these), np.float32)
        for first in range(0, len(these), _EDGE_BLOCK):
            callback(first / len(these))
            part = slice(first, first + _EDGE_BLOCK)
            dots[part] = np.vecdot(self.sums[these[part]], self.sums[those[part]])
        return likeness(
            dots, self.lengths[these] * self.lengths[those], self.sizes[these] * self.sizes[those]
        )

    def candidates(
        self, these: np.ndarray, those: np.ndarray, k: int, callback: Callback = unwatched
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pair each of `these` clusters with the k of `those` that point most nearly its way."""
        queries = unit(self.sums[these])
        targets = queries if those is these else unit(self.sums[those])
        rows, columns = nearest(queries, targets, k, callback).edges(-1)
        return these[rows], those[columns]


class _Forest:
    """Clusters as they grow. Each goes by the number of one of its items."""

    def __init__(
        self, vectors: np.ndarray, thresholds: Thresholds, constraints: Constraints, callback: Callback
    ) -> None:
        self._allowances = thresholds.allowance(np.arange(len(vectors) + 1) / max(len(vectors), 1))
        self.centroids = Centroids(vectors.copy(), np.ones(len(vectors)))
        self.barriers = Barriers(constraints)
        self.roots = np.arange(len(vectors))
        self._callback = callback
        self._share = 0.0

    def scores(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        larger = np.maximum(self.centroids.sizes[these], self.centroids.sizes[those])
        return self.centroids.likeness(these, those, self.tick) + self._allowances[larger]

    def tick(self, _: float = 0) -> None:
        self._callback(self._share)

    def merge_down(self, these: np.ndarray, those: np.ndarray, levels: list[float]) -> bool:
        """Merge along edges, a round at each level and then at the last until nothing more merges."""
        these, those = self._distinct(these, those)
        scores = self.scores(these, those)
        merged = False
        while len(scores) and (len(levels) > 1 or scores.max() >= levels[0]):
            self._share += (1 - self._share) / _LEVELS
            grown, spent = self._round(these, those, scores, levels[0])
            merged |= bool(grown.any())
            levels = levels[1:] or levels
            stale = (grown[these] | grown[those]) & ~spent
            kept = ~(stale | spent)
            ends = self._distinct(these[stale], those[stale])
            self.tick()
            scores = np.concatenate([scores[kept], self.scores(*ends)])
            these, those = np.concatenate([these[kept], ends[0]]), np.concatenate([those[kept], ends[1]])
        return merged

    def _distinct(self, these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        these, those = self.roots[these], self.roots[those]
        keys = np.sort((np.minimum(these, those) << 32 | np.maximum(these, those))[these != those])
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return keys >> 32, keys & 0xFFFFFFFF

    def _round(
        self, these: np.ndarray, those: np.ndarray, scores: np.ndarray, level: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Try each cluster's best edge, the best first. Returns the grown clusters and the barred edges."""
        ready = np.flatnonzero(scores >= level)
        best = np.full(len(self.roots), -np.inf)
        np.maximum.at(best, these[ready], scores[ready])
        np.maximum.at(best, those[ready], scores[ready])
        ready = ready[scores[ready] >= np.minimum(best[these[ready]], best[those[ready]])]
        ready = ready[np.argsort(-scores[ready], kind="stable")]
        sums, sizes, lengths = self.centroids.sums, self.centroids.sizes, self.centroids.lengths
        grown, spent = np.zeros(len(self.roots), bool), np.zeros(len(scores), bool)
        parents: dict[int, int] = {}

        def root(cluster: int) -> int:
            while cluster in parents:
                cluster = parents[cluster]
            return cluster

        for done, (edge, one, other) in enumerate(np.stack([ready, these[ready], those[ready]], 1).tolist()):
            if not done % 2048:
                self.tick()
            one, other = root(one), root(other)
            if one == other:
                continue
            if grown[one] or grown[other]:
                dot = sums[one] @ sums[other]
                score = likeness(dot, lengths[one] * lengths[other], sizes[one] * sizes[other])
                if score + self._allowances[max(sizes[one], sizes[other])] < level - _ROUNDING:
                    continue
            if not self.barriers.allow(one, other):
                spent[edge] = True
                continue
            if sizes[one] < sizes[other]:
                one, other = other, one
            parents[other] = one
            self.barriers.join(one, other)
            sums[one] += sums[other]
            sizes[one] += sizes[other]
            lengths[one] = math.sqrt(sums[one] @ sums[one])
            grown[one] = grown[other] = True
        moved = np.arange(len(self.roots))
        moved[list(parents)] = [root(cluster) for cluster in parents]
        self.roots = moved[self.roots]
        return grown, spent


def merge(
    vectors: np.ndarray,
    graph: Graph,
    thresholds: Thresholds,
    constraints: Constraints | None = None,
    callback: Callback = unwatched,
) -> np.ndarray:
    """A label for each unit vector, or -1 for one that is left alone. An owner's cluster has its number.

    Owned items start alone like the others. So an owner who looks different at different times grows several
    clusters, and a free item needs to resemble only one of them.
    """
    constraints = constraints or Constraints.none(len(vectors))
    strong = ~constraints.weak
    forest = _Forest(vectors, thresholds, constraints, lambda share: callback(0.8 * share))
    least = float(thresholds.join - thresholds.allowance(1 / max(len(vectors), 1)))
    these, those = graph.edges(least - _EDGE_SLACK * abs(least))
    usable = strong[these] & strong[those]
    levels = np.linspace(max(0.9, thresholds.join), thresholds.join, _LEVELS).tolist()
    forest.merge_down(these[usable], those[usable], levels)
    # A burst of photos can fill its own lists of neighbours, and so have no edge to the rest of its person.
    while True:
        grown = np.flatnonzero((forest.roots == np.arange(len(vectors))) & (forest.centroids.sizes > 1))
        pairs = forest.centroids.candidates(grown, grown, _CANDIDATES, forest.tick)
        if not forest.merge_down(*pairs, levels[-3:]):
            break
    founded = _founded(forest, pairs, thresholds)[forest.roots] & strong
    roots = np.where(founded, forest.roots, -1)
    return _attach(vectors, roots, forest.centroids, thresholds, constraints, lambda s: callback(0.8 + s / 5))


def _founded(forest: _Forest, pairs: tuple[np.ndarray, np.ndarray], thresholds: Thresholds) -> np.ndarray:
    """Which clusters stand. The items of the others are placed one by one."""
    sizes, lengths = forest.centroids.sizes, forest.centroids.lengths
    mean_cosines = (lengths**2 - sizes) / np.maximum(sizes * (sizes - 1), 1)
    evidence = np.maximum(mean_cosines, 0) * np.sqrt(sizes - 1) + thresholds.allowance(
        sizes / max(len(sizes), 1)
    )
    # Many items that alike are more often a studio session than one picture.
    copies = mean_cosines >= np.where(sizes <= _USUAL_COPIES, thresholds.copy, (1 + thresholds.copy) / 2)
    founded = (sizes > 1) & ~copies & (evidence >= thresholds.found)
    # Someone who is twice in one photo grows two clusters. The smaller gives way.
    for one, other in np.transpose(pairs)[forest.centroids.likeness(*pairs) >= thresholds.found].tolist():
        shared = forest.barriers.shared_sources(one, other)
        smaller = (sizes[one], one) < (sizes[other], other) or forest.barriers.owners[other] >= 0
        if (
            smaller
            and 0 < shared <= ACCIDENT * sizes[[one, other]].min()
            and not forest.barriers.forbid(one, other)
        ):
            founded[one] = False
    return founded | (np.array(forest.barriers.owners, int) >= 0)


def _attach(
    vectors: np.ndarray,
    roots: np.ndarray,
    centroids: Centroids,
    thresholds: Thresholds,
    constraints: Constraints,
    callback: Callback,
) -> np.ndarray:
    """Let each lone item join the most alike cluster that will have it, without moving its centroid."""
    barriers = Barriers(constraints)
    for item, root in enumerate(roots.tolist()):
        if root >= 0 and root != item:
            barriers.join(root, item)
    alone = np.flatnonzero((roots < 0) & (constraints.owners < 0))
    snapshot = np.flatnonzero(roots == np.arange(len(roots)))
    centroids.sums[alone], centroids.sizes[alone], centroids.lengths[alone] = vectors[alone], 1, 1
    items, clusters = centroids.candidates(alone, snapshot, _CANDIDATES, callback)
    scores = centroids.likeness(items, clusters) + thresholds.allowance(
        centroids.sizes[clusters] / len(roots)
    )
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= thresholds.join)]
    for item, cluster in zip(items[order].tolist(), clusters[order].tolist(), strict=True):
        if roots[item] < 0 and barriers.allow(cluster, item):
            barriers.join(cluster, item)
            roots[item] = cluster
    owners = np.array(barriers.owners, int)
    labels = np.where(roots >= 0, owners[roots], constraints.owners)
    for label, members in enumerate(members_of(np.where(labels < 0, roots, -1)), constraints.owner_count):
        labels[members] = label
    return labels
