"""Advice for the review: what to merge, which faces are alike, and which are odd."""

from collections.abc import Collection

import numpy as np

from tisc_desktop.errors import UserError
from tisc_desktop.jobs.advice.merges import MergeFinder, MergeSuggestion
from tisc_desktop.jobs.describe.space import Space
from tisc_desktop.jobs.group.graph import rows_for
from tisc_desktop.library import constraints, vectors
from tisc_desktop.library.database import Library
from tisc_engine.typicality import bisect, typicality

__all__ = ["Advisor", "MergeSuggestion"]

Skipped = MergeSuggestion | tuple[int, int | None]


class Advisor:
    """It only reads. It keeps the vectors in memory, and notices when they or the groups have changed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._stamp: object = None
        self._source: tuple[Space | None, int] | None = None
        self._face_ids, self._vectors = np.empty(0, int), np.empty((0, 1), np.float32)
        self._finder: MergeFinder | None = None

    def merge_suggestions(self, limit: int, skipped: Collection[Skipped] = ()) -> list[MergeSuggestion]:
        """The questions whose answers are likely to settle most faces, the best first.

        `skipped` holds earlier suggestions, or their `(group_id, other_id)`, that should not come again.
        """
        self._refresh()
        if self._finder is None:
            return []
        pairs = [one if isinstance(one, tuple) else (one.group_id, one.other_id) for one in skipped]
        return self._finder.suggest(self._snapshot, limit, {frozenset(pair) for pair in pairs})

    def similar_faces(self, face_id: int, limit: int) -> list[int]:
        """The other faces that look most like this one, the most alike first, without ignored ones."""
        self._refresh()
        query = self._vectors[self._face_ids == face_id]
        if not query.any():
            return []
        wanted = (self._snapshot.states != constraints.EXCLUDED) & (self._face_ids != face_id)
        order = np.argsort(-(self._vectors @ query[0]), kind="stable")
        return self._face_ids[order[wanted[order]][:limit]].tolist()

    def by_typicality(self, group_id: int) -> list[int]:
        """A group's faces, the most typical first."""
        face_ids, found = self._members(group_id)
        return face_ids[np.argsort(-typicality(found), kind="stable")].tolist()

    def split(self, group_id: int) -> tuple[list[int], list[int]]:
        """A group's faces in two parts, the larger first, each with its most typical faces first."""
        face_ids, found = self._members(group_id)
        if len(face_ids) < 2:
            raise UserError("A group needs at least two faces to be split.")
        smaller = bisect(found)
        first, second = (
            face_ids[part][np.argsort(-(found[part] @ found[part].sum(axis=0)), kind="stable")].tolist()
            for part in (~smaller, smaller)
        )
        return first, second

    def _members(self, group_id: int) -> tuple[np.ndarray, np.ndarray]:
        self._refresh()
        inside = self._snapshot.group_ids == group_id
        return self._face_ids[inside], self._vectors[inside]

    def _refresh(self) -> None:
        stamp = constraints.change_stamp(self._library)
        if stamp == self._stamp:
            return
        with self._library.snapshot():
            snapshot = constraints.read(self._library)
            space = Space.last_used(self._library)
            source = space, vectors.revision(self._library)
            if source != self._source or not np.array_equal(snapshot.face_ids, self._face_ids):
                face_ids, found = vectors.load(self._library, space.model if space else "")
                self._vectors = rows_for(snapshot.face_ids, face_ids, found)
                self._finder = MergeFinder(self._vectors, space) if space else None
        self._stamp, self._source, self._snapshot, self._face_ids = stamp, source, snapshot, snapshot.face_ids
