"""Between the library's ids and decisions, and the engine's items and constraints."""

import numpy as np

from tisc_desktop.jobs.describe.space import POOR_QUALITY
from tisc_desktop.jobs.group.graph import positions
from tisc_desktop.library.constraints import EXCLUDED, NO_GROUP, Snapshot
from tisc_engine.constraints import Constraints, Rule
from tisc_engine.neighbours import members_of

# Faces moved into a person are corrections while they are under this share of that person.
_CORRECTIONS = 0.25


class Problem:
    """The faces that take part in grouping, and what binds them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._rows = rows = np.flatnonzero(snapshot.states != EXCLUDED)
        self.face_ids, self.group_ids, self.states = (
            array[rows] for array in (snapshot.face_ids, snapshot.group_ids, snapshot.states)
        )
        self._placed, self._proposed_ids = snapshot.placed[rows], snapshot.proposed_ids[rows]
        self.anchored_ids = np.unique(self.group_ids[self._placed])
        owners = np.where(self._placed, positions(self.anchored_ids, self.group_ids), -1)
        weak = (snapshot.qualities[rows] < POOR_QUALITY) | self._corrections(owners)
        rules = [Rule(pair[:1], pair[1:]) for pair in self._items(snapshot.separations)]
        for rule in self._rejections():
            rules.append(rule)
            # The user has emptied this group, and doesn't want it back under another label.
            weak[rule.these] |= not len(rule.those) and len(rule.these) > 1
        self.constraints = Constraints(owners, snapshot.photo_ids[rows], weak, rules)

    def _items(self, face_ids: np.ndarray) -> np.ndarray:
        """The items of faces, or of rows of faces, leaving out those that take no part."""
        items = positions(self.face_ids, face_ids)
        return items[items >= 0 if items.ndim == 1 else (items >= 0).all(axis=1)]

    def _corrections(self, owners: np.ndarray) -> np.ndarray:
        """Faces that the user moved out of a group to someone else. They must not take that group along."""
        still_there = np.setdiff1d(self.group_ids, [NO_GROUP, *self.anchored_ids])
        moved = np.flatnonzero(self._placed & np.isin(self._proposed_ids, still_there))
        _, kinds, counts = np.unique(
            owners[moved] << 32 | self._proposed_ids[moved], return_inverse=True, return_counts=True
        )
        found = np.zeros(len(owners), bool)
        found[moved] = counts[kinds] < _CORRECTIONS * np.bincount(owners[self._placed])[owners[moved]]
        return found

    def _rejections(self) -> list[Rule]:
        rejections, former = self._snapshot.rejections, self._snapshot.former_members
        rules = []
        for rows in members_of(rejections[:, 1]):
            group_id, rejected = rejections[rows[0], 1], self._items(rejections[rows, 0])
            inside = self.group_ids == group_id
            if group_id in self.anchored_ids:
                members = np.flatnonzero(inside & self._placed)[:1]
            else:
                members = np.flatnonzero(inside if inside.any() else self._proposed_ids == group_id)
                members = np.union1d(members, self._items(former[former[:, 1] == group_id, 0]))
                members = np.setdiff1d(members, rejected)
            # The later word wins: the user may since have put a rejected face with those members.
            joined = np.isin(self.group_ids[rejected], self.group_ids[members[self._placed[members]]])
            rules.append(Rule(rejected[~(joined & self._placed[rejected])], members))
        return rules

    def targets(self, labels: np.ndarray) -> np.ndarray:
        """For each face of the snapshot: a group id, `NO_GROUP`, or -1, -2, ... for new ones by size.

        A cluster takes the id of the group that it shares most faces with, so labels last.
        """
        ids = dict(enumerate(self.anchored_ids.tolist()))
        taken = {NO_GROUP, *ids.values()}
        pairs, counts = np.unique((labels << 32 | self.group_ids)[labels >= 0], return_counts=True)
        for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
            label, group_id = divmod(pair, 1 << 32)
            if label not in ids and group_id not in taken:
                ids[label] = group_id
                taken.add(group_id)
        clusters = sorted(members_of(labels), key=lambda members: (-len(members), members[0]))
        targets = np.full(len(self._snapshot.face_ids), NO_GROUP)
        for rank, members in enumerate(clusters, 1):
            targets[self._rows[members]] = ids.get(int(labels[members[0]]), -rank)
        return targets

    def among_all(self, chosen: np.ndarray) -> np.ndarray:
        """The positions in the snapshot of the chosen items."""
        return self._rows[chosen]
