"""Group the faces of a library: align, describe, find neighbours, cluster."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tisc_desktop.errors import UserError
from tisc_desktop.jobs import models
from tisc_desktop.jobs.align import align
from tisc_desktop.jobs.align.paper import paper_affinity
from tisc_desktop.jobs.describe import describe
from tisc_desktop.jobs.describe.space import Space
from tisc_desktop.jobs.group.graph import Described, percent
from tisc_desktop.jobs.group.rules import Problem
from tisc_desktop.jobs.options import GroupOptions
from tisc_desktop.library import catalog, constraints, proposals
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step, silent
from tisc_desktop.wording import counted
from tisc_engine.cutting import cut, expression_affinity, graph_affinity
from tisc_engine.merging import merge
from tisc_engine.typicality import misfits

PAPER_MOST_FACES = 2000
_STAGE = "Grouping faces"
_LAST_RUN_SETTING = "last run"
_ATTEMPTS = 3
_MOST_EXPRESSED = 6000  # Self-expression compares all pairs. Beyond this the neighbour graph is cut instead.


@dataclass(frozen=True)
class GroupReport:
    groups: int
    grouped: int
    ungrouped: int

    @property
    def summary(self) -> str:
        if not self.groups:
            if not self.ungrouped:
                return "There are no faces to group."
            return f"No groups: {counted(self.ungrouped, 'face')} without a close enough match."
        rest = f"; {self.ungrouped:,} left ungrouped" if self.ungrouped else ""
        return f"{counted(self.grouped, 'face')} in {counted(self.groups, 'group')}{rest}."


def group(library: Library, options: GroupOptions | None = None, progress: Progress = silent) -> GroupReport:
    """Propose a group for each undecided face. Decisions, even those made meanwhile, stand."""
    options = options or GroupOptions()
    with library.exclusive_job():
        snapshot = constraints.read(library, lambda: progress(Step("Getting ready")))
        if len(snapshot.face_ids):
            _check_people(Problem(snapshot), options)
            align(library, transform=options.transform, lam=options.lam, seed=options.seed, progress=progress)
            space = describe(library, models.in_use(library).recogniser, options.seed, progress)
            described = Described.load(library, space, options.seed, progress)
            # Edits during an attempt leave parts of its result unsaved, and the next one fills them in.
            for _ in range(_ATTEMPTS):
                if _attempt(library, described, space, options, progress):
                    break
        catalog.set_grouping_due(library, False)
    return GroupReport(*proposals.totals(library))


def _check_people(problem: Problem, options: GroupOptions) -> None:
    faces, anchored = len(problem.face_ids), len(problem.anchored_ids)
    if options.method == "paper" and faces > PAPER_MOST_FACES:
        raise UserError(
            f"The paper’s method takes at most {PAPER_MOST_FACES:,} faces, and there are {faces:,}. "
            "Use the automatic method."
        )
    if options.people is None:
        return
    asked = f"You asked for {counted(options.people, 'person', 'people')}, but"
    most = anchored + np.count_nonzero(problem.constraints.owners < 0)
    if options.people > faces:
        raise UserError(f"{asked} the library has only {counted(faces, 'face')} to group.")
    if options.people < anchored:
        raise UserError(
            f"{asked} {anchored:,} groups are already named or edited, and those never merge by themselves."
        )
    if options.people > most:
        raise UserError(f"{asked} the faces that are already placed leave room for only {most:,}.")


def _attempt(
    library: Library, described: Described, space: Space, options: GroupOptions, progress: Progress
) -> bool:
    """Cluster and save. Returns whether that went through undisturbed."""

    def fingerprint(snapshot: constraints.Snapshot) -> str:
        inputs = f"{options} {space} {snapshot.digest()}".encode() + described.checksums.tobytes()
        return hashlib.sha256(inputs).hexdigest()

    tick = partial(progress, Step(_STAGE))
    writer = proposals.Writer(library, tick)
    if fingerprint(writer.snapshot) == library.setting(_LAST_RUN_SETTING):
        return True
    problem = Problem(writer.snapshot)
    _check_people(problem, options)
    labels, flagged = _cluster(library, problem, described, space, options, progress)
    writer.save(problem.targets(labels), problem.among_all(flagged))
    with library.snapshot():
        writer.catch_up()
        result = None if writer.edited else fingerprint(constraints.read(library, tick))
    library.set_setting(_LAST_RUN_SETTING, result)
    return not writer.edited


def _cluster(
    library: Library,
    problem: Problem,
    described: Described,
    space: Space,
    options: GroupOptions,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """A label for each face of the problem, and which faces to flag."""
    report = partial(percent, progress, _STAGE)
    tick = partial(progress, Step(_STAGE))
    found, graph = described.of(problem.face_ids)
    bounds = problem.constraints
    flagged = misfits(found, graph, bounds, space.thresholds(len(found)), lambda _: report(0))
    flagged &= problem.states == constraints.UNCONFIRMED
    bounds = replace(bounds, weak=bounds.weak | flagged)
    if (bounds.owners >= 0).all():
        return bounds.owners, flagged
    if options.method == "paper":
        face_ids = problem.face_ids.tolist()
        affinity = paper_affinity(
            library, face_ids, transform=options.transform, lam=options.lam, progress=progress
        )
        return cut(
            affinity, options.people, replace(bounds, sources=problem.face_ids), options.seed, tick
        ), flagged
    if options.people is None:
        return merge(found, graph, space.thresholds(len(found), options.strictness), bounds, report), flagged
    if space.built_in and len(found) <= _MOST_EXPRESSED:
        sparse = expression_affinity(found, options.people, options.seed, tick)
    else:
        sparse = graph_affinity(graph, 2 * space.unit)
    return cut(sparse, options.people, bounds, options.seed, tick), flagged
