"""Grouping at 100,000 faces. Times are processor times, so run it with one thread."""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from tests.benchmarks.albums import synthetic_people
from tests.benchmarks.harness import Run, at_least, at_most, row
from tests.benchmarks.large_library import copied_library
from tisc_desktop.jobs.advice import Advisor
from tisc_desktop.jobs.group import group
from tisc_desktop.library import decisions
from tisc_desktop.library.database import Library
from tisc_engine import metrics
from tisc_engine.grouping.adaptation import learn
from tisc_engine.grouping.parameters import RECOGNISER
from tisc_engine.merging import merge
from tisc_engine.neighbours import NEIGHBOURS, build_graph, nearest

FACES, NEW_FACES = 100_000, 100


@row("group-vectors", quick=True)
def group_vectors(run: Run) -> None:
    """Group 100,000 vectors of synthetic people."""
    vectors, truth = synthetic_people(15_000 if run.quick else FACES, run.seeds[0])
    started = time.process_time()
    sample = vectors[: RECOGNISER.sample]
    adaptation = learn(sample, np.arange(len(sample)), 0.0, RECOGNISER)
    vectors = adaptation.apply(vectors)
    crowding = adaptation.crowding(vectors, RECOGNISER)
    adapted = time.process_time()
    graph = build_graph(vectors)
    searched = time.process_time()
    labels = merge(vectors, graph, adaptation.thresholds(RECOGNISER, len(vectors)), crowding=crowding)
    grouped = time.process_time()
    exact = nearest(vectors, vectors, NEIGHBOURS)
    exact_seconds = time.process_time() - grouped
    found = (exact.indices[:, :, None] == graph.indices[:, None, :]).any(axis=2).mean()
    run.report("Of the 20 nearest, found", 100 * found, unit="%", target=at_least(95), floor=at_least(88))
    score = metrics.bcubed(truth, labels).f
    run.report("BCubed F", score, digits=3, floor=at_least(0.95))
    if run.quick:
        return
    before = time.process_time()
    NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(vectors).kneighbors()
    rival_seconds = time.process_time() - before
    run.report("Adapting", adapted - started, unit=" s")
    run.report("Neighbour graph", searched - adapted, unit=" s")
    run.report("Merging", grouped - searched, unit=" s")
    run.report("Exact search, ours", exact_seconds, unit=" s")
    run.report("Exact search, scikit-learn", rival_seconds, unit=" s")
    ratio = min(exact_seconds, rival_seconds) / (grouped - started)
    run.report("All three, against the faster exact search", ratio, unit="×", target=at_least(3))


@row("large-models")
def large_with_models(run: Run) -> None:
    """100,000 faces, with models: jittered copies of LFW patches, and synthetic people's vectors."""
    _report_large(run, copied_library(run, FACES + NEW_FACES, models=run.models()))


@row("large-built-in")
def large_built_in(run: Run) -> None:
    """100,000 faces, built in: jittered copies of LFW faces."""
    _report_large(run, copied_library(run, FACES + NEW_FACES, models=None))


def _report_large(run: Run, path: Path) -> None:
    run.require("resource")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
        measured = fresh_process.submit(_measure, path).result()
    run.report("Full run", measured["full"], unit=" s")
    share = 100 * measured["added"] / measured["full"]
    run.report(f"Align and place {NEW_FACES} new faces, of a full run", share, unit="%", target=at_most(3))
    run.report("Peak memory", measured["memory"] / 1e9, unit=" GB", digits=2, target=at_most(2))
    size = path.stat().st_size / (FACES + NEW_FACES) / 1000
    run.report("Library size", size, unit=" KB a face", target=at_most(15))
    run.report(
        "Longest time between chances to cancel", measured["gap"], unit=" s", digits=2, target=at_most(1)
    )
    run.report("First merge suggestions", measured["first advice"], unit=" s", digits=2)
    run.report("Suggestions after an answer", measured["next advice"], unit=" s", digits=2)


def _measure(path: Path) -> dict[str, float]:
    import resource

    measured = {"gap": 0.0}
    with Library(path) as library:
        for name, present in (("full", 0), ("added", 1)):
            library.execute(
                "UPDATE faces SET present = ? WHERE id IN (SELECT id FROM faces ORDER BY id DESC LIMIT ?)",
                (present, NEW_FACES),
            )
            times = [time.process_time()]
            group(library, progress=lambda _, times=times: times.append(time.process_time()))
            times.append(time.process_time())
            measured[name] = times[-1] - times[0]
            measured["gap"] = max(measured["gap"], np.diff(times).max())
        advisor = Advisor(library)
        for name in ("first advice", "next advice"):
            started = time.process_time()
            suggestions = advisor.merge_suggestions(10)
            measured[name] = time.process_time() - started
            for one in suggestions[:1]:
                decisions.separate(library, one.face_ids, one.other_face_ids)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return measured | {"memory": peak * (1 if sys.platform == "darwin" else 1024)}
