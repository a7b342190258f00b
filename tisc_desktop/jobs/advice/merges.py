"""Find the merges worth asking about, and order them by what an answer is likely to settle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tisc_desktop.jobs.describe.space import Space
from tisc_desktop.jobs.group.graph import positions
from tisc_desktop.jobs.group.rules import Problem
from tisc_desktop.library.constraints import FREE, NO_GROUP, Snapshot
from tisc_engine.merging import ACCIDENT, Centroids, likeness
from tisc_engine.neighbours import members_of, nearest, unit

_GROUP_CANDIDATES, _FACE_CANDIDATES = 8, 2
_SHOWN = 6
_MOST_OFFERED = 12
_LEAST_CHANCE, _LIKELY = 0.1, 0.5
# The log-odds of a yes: their slope, and how far below the threshold they are even, both in `Space.unit`.
_BUILT_IN_ODDS, _RECOGNISER_ODDS = (1.6, 0.35), (3.0, 0.1)
# Built in, one face resembles a few by chance: its odds fall with the size of a group below this.
_CONVINCING_GROUP = 30


@dataclass(frozen=True)
class MergeSuggestion:
    group_id: int  # The named side, or else the larger.
    other_id: int | None  # None offers the ungrouped faces in `other_face_ids`, and no others.
    face_ids: list[int]  # The most telling few of each side, the best first.
    other_face_ids: list[int]
    likeness: float  # The estimated chance that the answer is yes.


class MergeFinder:
    """Keeps its candidate pairs between questions, and searches again only around what an answer changed."""

    def __init__(self, vectors: np.ndarray, space: Space) -> None:
        self._vectors = vectors
        self._space, self._thresholds = space, space.thresholds(len(vectors))
        self._group_of = np.full(len(vectors), -1)  # As last seen; -1 takes no part.
        self._group_pairs = np.empty((0, 2), int)  # Group ids.
        self._face_pairs = np.empty((0, 2), int)  # An ungrouped face's row, and a group id.

    def suggest(
        self, snapshot: Snapshot, limit: int, skipped: set[frozenset[int | None]]
    ) -> list[MergeSuggestion]:
        ungrouped = (snapshot.group_ids == NO_GROUP) & (snapshot.states == FREE)
        group_of = np.where(ungrouped | (snapshot.group_ids != NO_GROUP), snapshot.group_ids, -1)
        ids = np.setdiff1d(group_of, [-1, NO_GROUP])
        if not len(ids):
            return []
        labels = positions(ids, group_of)
        centroids = Centroids.of(self._vectors, labels, len(ids))
        self._update_pairs(group_of, ids, unit(centroids.sums))
        judge = _Judge(snapshot, ids, labels, self._vectors, centroids)
        pairs = positions(ids, self._group_pairs)
        sizes = centroids.sizes[pairs]
        chances = expit(self._log_odds(centroids.likeness(*pairs.T), sizes.max(axis=1)))
        # A yes raises the faces' BCubed recall by this much in all.
        worths = chances * 2 * sizes.prod(axis=1) / sizes.sum(axis=1)
        offers = list(self._offers(ids, centroids, judge))
        worths = np.concatenate([worths * (chances >= _LEAST_CHANCE), [offer[0] for offer in offers]])
        found: list[MergeSuggestion] = []
        for index in np.argsort(-worths, kind="stable")[: np.count_nonzero(worths)].tolist():
            if len(found) >= limit:
                break
            if index >= len(pairs):
                _, label, rows, chance = offers[index - len(pairs)]
                if frozenset((ids[label], None)) not in skipped:
                    found.append(judge.offer(label, rows, chance))
            elif frozenset(ids[pairs[index]].tolist()) not in skipped and judge.may_merge(*pairs[index]):
                found.append(judge.merge(pairs[index, 0], pairs[index, 1], float(chances[index])))
        return found

    def _log_odds(self, scores: np.ndarray, larger_sizes: np.ndarray) -> np.ndarray:
        margins = (
            scores + self._thresholds.allowance(larger_sizes / len(self._vectors)) - self._thresholds.join
        )
        slope, even = _BUILT_IN_ODDS if self._space.built_in else _RECOGNISER_ODDS
        return slope * (margins / self._space.unit + even)

    def _update_pairs(self, group_of: np.ndarray, ids: np.ndarray, directions: np.ndarray) -> None:
        moved = group_of != self._group_of
        changed = np.flatnonzero(np.isin(ids, [group_of[moved], self._group_of[moved]]))
        self._group_of = group_of
        rows, columns = nearest(directions[changed], directions, _GROUP_CANDIDATES + 1).edges(-1)
        pairs = np.concatenate([self._group_pairs, np.sort(ids[np.column_stack([changed[rows], columns])])])
        self._group_pairs = _distinct(pairs[np.isin(pairs, ids).all(axis=1) & (pairs[:, 0] != pairs[:, 1])])
        found = [self._face_pairs]
        for chosen, targets in ((moved, np.arange(len(ids))), (~moved, changed)):
            if len(targets):
                faces = np.flatnonzero(chosen & (group_of == NO_GROUP))
                graph = nearest(self._vectors[faces], directions[targets], _FACE_CANDIDATES)
                rows, columns = graph.edges(min(self._thresholds.join / 2, self._space.unit))
                found.append(np.column_stack([faces[rows], ids[targets[columns]]]))
        pairs = np.concatenate(found)
        self._face_pairs = _distinct(pairs[(group_of[pairs[:, 0]] == NO_GROUP) & np.isin(pairs[:, 1], ids)])

    def _offers(
        self, ids: np.ndarray, centroids: Centroids, judge: "_Judge"
    ) -> Iterator[tuple[float, int, list[int], float]]:
        """Worth, label, rows and chance of the batch of ungrouped faces that best suits each group."""
        rows, labels = self._face_pairs[:, 0], positions(ids, self._face_pairs[:, 1])
        dots = np.vecdot(self._vectors[rows], centroids.sums[labels])
        sizes = centroids.sizes[labels]
        log_odds = self._log_odds(likeness(dots, centroids.lengths[labels], sizes), sizes)
        if self._space.built_in:
            log_odds += np.log(np.minimum(sizes / _CONVINCING_GROUP, 1))
        chances = expit(log_odds)
        order = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= _LEAST_CHANCE / 2)]
        offered: dict[int, tuple[list[int], list[float]]] = {}
        taken = set()
        for row, label, chance in zip(
            *(array[order].tolist() for array in (rows, labels, chances)), strict=True
        ):
            batch, known = offered.get(label, ([], []))
            # Likely faces come apart from doubtful ones, so that one key usually answers for all.
            fits = not batch or (len(batch) < _MOST_OFFERED and (chance >= _LIKELY) == (known[0] >= _LIKELY))
            if fits and row not in taken and judge.may_join(label, row, batch):
                taken.add(row)
                offered[label] = [*batch, row], [*known, chance]
        for label, (batch, known) in offered.items():
            size, expected = centroids.sizes[label], sum(known)
            if expected >= _LEAST_CHANCE:
                yield 2 * size * expected / (size + max(expected, 1)), label, batch, expected / len(batch)


def _distinct(pairs: np.ndarray) -> np.ndarray:
    return np.column_stack(np.divmod(np.unique(pairs[:, 0] << 32 | pairs[:, 1]), 1 << 32))


class _Judge:
    """Knows which merges the decisions and photos rule out, and picks the faces to show."""

    def __init__(
        self,
        snapshot: Snapshot,
        ids: np.ndarray,
        labels: np.ndarray,
        vectors: np.ndarray,
        centroids: Centroids,
    ) -> None:
        self._snapshot, self._ids, self._vectors, self._sums = snapshot, ids, vectors, centroids.sums
        self._members = members_of(labels)
        self._named = np.isin(ids, snapshot.named_ids)
        problem = Problem(snapshot)
        rows = problem.among_all(np.arange(len(problem.face_ids)))
        # A node is a group's label, or an ungrouped face's row counted down from -1.
        nodes = np.where(labels >= 0, labels, ~np.arange(len(labels)))[rows]
        self._sides: dict[int, set[int]] = {}
        for number, rule in enumerate(problem.constraints.rules):
            for side, items in ((number, rule.these), (~number, rule.those)):
                for node in set(nodes[items].tolist()):
                    self._sides.setdefault(node, set()).add(side)
        self._photos: dict[int, set[int]] = {}

    def _forbidden(self, one: int, other: int) -> bool:
        few, many = sorted((self._sides.get(one, set()), self._sides.get(other, set())), key=len)
        return any(~side in many for side in few)

    def _photos_of(self, label: int) -> set[int]:
        if label not in self._photos:
            self._photos[label] = set(self._snapshot.photo_ids[self._members[label]].tolist())
        return self._photos[label]

    def may_merge(self, one: int, other: int) -> bool:
        if (self._named[one] and self._named[other]) or self._forbidden(one, other):
            return False
        photos = self._photos_of(one), self._photos_of(other)
        return len(photos[0] & photos[1]) <= ACCIDENT * min(map(len, photos))

    def may_join(self, label: int, row: int, batch: list[int]) -> bool:
        photo_ids = self._snapshot.photo_ids
        if photo_ids[row] in self._photos_of(label) or self._forbidden(label, ~row):
            return False
        return not any(photo_ids[row] == photo_ids[other] or self._forbidden(~row, ~other) for other in batch)

    def merge(self, one: int, other: int, chance: float) -> MergeSuggestion:
        one, other = sorted(
            (one, other), key=lambda label: (not self._named[label], -len(self._members[label]))
        )
        shown = self._telling(one, self._sums[other]), self._telling(other, self._sums[one])
        return MergeSuggestion(int(self._ids[one]), int(self._ids[other]), *shown, chance)

    def offer(self, label: int, rows: list[int], chance: float) -> MergeSuggestion:
        shown = self._telling(label, self._vectors[rows].sum(axis=0))
        return MergeSuggestion(
            int(self._ids[label]), None, shown, self._snapshot.face_ids[rows].tolist(), chance
        )

    def _telling(self, label: int, other_side: np.ndarray) -> list[int]:
        """Clear faces that are typical of their group, leaning to those most like the other side."""
        rows = self._members[label]
        scores = self._vectors[rows] @ (unit(self._sums[label]) + unit(other_side) / 4)
        order = np.argsort(-(scores + self._snapshot.qualities[rows] / 10), kind="stable")
        return self._snapshot.face_ids[rows[order[:_SHOWN]]].tolist()
