"""How much work the merge suggestions save a reviewer."""

import shutil
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from tests.benchmarks.albums import ALBUM, album
from tests.benchmarks.datasets import labels_of, people
from tests.benchmarks.harness import Run, at_least, at_most, row
from tests.benchmarks.scanned import scanned
from tisc_desktop.jobs.advice import Advisor, MergeSuggestion
from tisc_desktop.jobs.group import group
from tisc_desktop.library import decisions
from tisc_desktop.library.database import Library
from tisc_engine import metrics

GOAL = 0.99
_WHOLE_QUEUE = 10**6
_SIMILAR_SHOWN = 60
_HABITS = ("Queue first", "Intruders first")


@row("review-models")
def review_with_models(run: Run) -> None:
    """Review effort, with models: all of the LFW folder."""
    photos = sorted(run.data("lfw").glob("*/*.jpg"))
    _report(run, [photos] * len(run.seeds), run.models(), GOAL)


@row("review-built-in")
def review_built_in(run: Run) -> None:
    """Review effort, built in: the album of the row `album`."""
    lfw = people(run.data("lfw"))
    _report(run, [album(lfw, ALBUM, seed) for seed in run.seeds], None, 0.9, GOAL)


def _report(run: Run, albums: list[list[Path]], models: Path | None, *goals: float) -> None:
    curves: dict[tuple[str, bool], list[np.ndarray]] = defaultdict(list)
    for seed, photos in zip(run.seeds, albums, strict=True):
        with scanned(run, photos, models=models) as found:
            group(found.library)
            found.library.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            labelled = zip(found.face_ids, labels_of(photos).tolist(), strict=True)
            truth = {face_id: person for face_id, person in labelled if face_id}
            for habit, shuffled in product(_HABITS, (False, True)):
                with Library(Path(shutil.copy(found.library.path, run.scratch / "review.tisc"))) as library:
                    random = np.random.default_rng(seed) if shuffled else None
                    reviewer = Reviewer(library, truth, random, queue_first=habit == _HABITS[0])
                    curves[habit, shuffled].append(reviewer.scores_until(max(goals)))
    run.report("BCubed F before the review", [curve[0] for curve in curves[_HABITS[0], False]], digits=3)
    for habit, goal in product(_HABITS, goals):
        _report_actions(run, f"{habit}, to {goal}", curves[habit, False], curves[habit, True], goal)
    run.note("Only the labelled faces that the scan found are scored.")


def _report_actions(
    run: Run, label: str, ordered: list[np.ndarray], shuffled: list[np.ndarray], goal: float
) -> None:
    if (reached := min(map(max, ordered + shuffled))) < goal:
        run.report(f"{label}: lowest final BCubed F", reached, digits=3, target=at_least(goal))
        return
    ours, theirs = (np.array([np.argmax(curve >= goal) for curve in one]) for one in (ordered, shuffled))
    run.report(f"{label}: actions", ours, digits=0)
    run.report(f"{label}: actions in random order", theirs, digits=0)
    target = at_most(0.333) if goal == GOAL else None
    run.report(f"{label}: ratio", ours / np.maximum(theirs, 1), digits=2, target=target)


class Reviewer:
    """Knows who everyone is, and answers the queue, in its own order or at random.

    It moves intruders out, before or after the queue, and last of all looks for strays with Find Similar.
    """

    def __init__(
        self,
        library: Library,
        truth: dict[int, int],
        random: np.random.Generator | None,
        *,
        queue_first: bool,
    ) -> None:
        self._library, self._truth, self._random = library, truth, random
        self._advisor = Advisor(library)
        first = [self._answer, self._move_intruders]
        self._actions = [*(first if queue_first else first[::-1]), self._move_strays]
        self._queue: list[MergeSuggestion] = []  # A no leaves the other questions valid.
        self._skipped: list[MergeSuggestion] = []
        self._searched: set[int] = set()
        self._group_of: dict[int, int] = {}
        library.execute("PRAGMA synchronous = OFF")

    def scores_until(self, goal: float) -> np.ndarray:
        """BCubed F at the start and after each action."""
        scores = []
        while True:
            self._group_of = dict(self._library.rows("SELECT face_id, coalesce(group_id, -1) FROM members"))
            found = [self._group_of[face_id] for face_id in self._truth]
            scores.append(metrics.bcubed(list(self._truth.values()), found).f)
            if scores[-1] >= goal or not any(action() for action in self._actions):
                return np.array(scores)

    def _person(self, face_ids: list[int]) -> int | None:
        return Counter(map(self._truth.get, face_ids)).most_common(1)[0][0]

    def _answer(self) -> bool:
        if not self._queue:
            self._queue = self._advisor.merge_suggestions(_WHOLE_QUEUE if self._random else 1, self._skipped)
        if not self._queue:
            return False
        asked = self._queue.pop(self._random.integers(len(self._queue)) if self._random else 0)
        person = self._person(asked.face_ids)
        right = [face_id for face_id in asked.other_face_ids if self._truth.get(face_id, -1) == person]
        if person is None:
            self._skipped.append(asked)
        elif asked.other_id is None and right:
            decisions.move(self._library, right, asked.group_id)
            self._queue = []
        elif asked.other_id is not None and self._person(asked.other_face_ids) == person:
            decisions.merge(self._library, [asked.other_id], asked.group_id)
            self._queue = []
        else:
            decisions.separate(self._library, asked.face_ids, asked.other_face_ids)
        return True

    def _groups(self) -> list[tuple[int, list[int]]]:
        """The groups with their labelled faces, the largest first."""
        members: dict[int, list[int]] = {}
        for face_id in self._truth:
            members.setdefault(self._group_of[face_id], []).append(face_id)
        members.pop(-1, None)
        return sorted(members.items(), key=lambda item: -len(item[1]))

    def _move_intruders(self) -> bool:
        for _, members in self._groups():
            person = self._person(members)
            if intruders := [face_id for face_id in members if self._truth[face_id] != person]:
                decisions.reject(self._library, intruders)
                return True
        return False

    def _move_strays(self) -> bool:
        """Search from the person with most faces astray. A fruitless search costs an action too."""
        sizes, homes = Counter(self._truth.values()), {}
        for group_id, members in self._groups():
            homes.setdefault(self._truth[members[0]], (group_id, members))
        for face_id, person in self._truth.items():
            homes.setdefault(person, (-1, [face_id]))
        for person in sorted(homes, key=lambda one: len(homes[one][1]) - sizes[one]):
            group_id, members = homes[person]
            start = next((face_id for face_id in members if face_id not in self._searched), None)
            if len(members) == sizes[person] or start is None:
                continue
            self._searched.add(start)
            shown = self._advisor.similar_faces(start, len(members) + _SIMILAR_SHOWN)
            strays = [one for one in shown if self._truth.get(one) == person and one not in members]
            if strays and group_id > 0:
                decisions.move(self._library, strays, group_id)
            elif strays:
                decisions.split_off(self._library, [start, *strays])
            return True
        return False
