"""Albums, where nobody gives the number of people. An ungrouped or missed face is a group of one."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn.cluster import DBSCAN

from tests.benchmarks.albums import ALBUM, SMALL_ALBUM, album
from tests.benchmarks.app_runs import photo_accuracy
from tests.benchmarks.baselines import accuracy
from tests.benchmarks.datasets import WELL_KNOWN_PHOTOS, labels_of, people
from tests.benchmarks.harness import Run, at_least, mean_and_spread, row
from tests.benchmarks.scanned import scanned
from tisc_desktop.jobs.group import group
from tisc_desktop.jobs.group.graph import positions
from tisc_desktop.library import vectors
from tisc_engine import metrics
from tisc_engine.neighbours import build_graph

# Of cosines, for the rivals. Each is judged at its best.
_THRESHOLDS = np.arange(0.30, 0.62, 0.02)
_UNEVEN = ((1, 100, 120), (2, 35, 35), (2, 10, 10))
_OTHER_MIXES = {
    "1 person × 60": ((1, 60, 60),),
    "2 people × 60": ((2, 60, 60),),
    "3 people × 4": ((3, 4, 4),),
    "5 people × 20": ((5, 20, 20),),
    "5 people with 20–120, 5 with 3–8, 60 strangers": ((5, 20, 120), (5, 3, 8), (60, 1, 1)),
    "300 strangers": ((300, 1, 1),),
}


def _built_in(run: Run, photos: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    with scanned(run, photos) as found:
        group(found.library)
        return labels_of(photos), found.groups()


@row("album", quick=True)
def album_built_in(run: Run) -> None:
    """Album, built in: 25 people with 20–120 photos, 40 with 3–8, 400 with one."""
    lfw = people(run.data("lfw"))
    results = [_built_in(run, album(lfw, SMALL_ALBUM if run.quick else ALBUM, seed)) for seed in run.seeds]
    scores = [metrics.bcubed(*result).f for result in results]
    run.report("BCubed F", scores, digits=3, target=at_least(0.75), floor=at_least(0.65))
    precisions = [metrics.pairwise(*result).precision for result in results]
    run.report("Pairwise precision", precisions, digits=3, target=at_least(0.92), floor=at_least(0.85))


@row("album-mixes")
def album_mixes(run: Run) -> None:
    """Other sizes and mixes of album, built in, with the same defaults."""
    lfw, lines = people(run.data("lfw")), []
    for name, mix in _OTHER_MIXES.items():
        scores = [metrics.bcubed(*_built_in(run, album(lfw, mix, seed))) for seed in run.seeds]
        lines.append([name, *(mean_and_spread(column, 2) for column in zip(*scores, strict=True))])
    run.table(["album", "BCubed precision", "BCubed recall", "BCubed F"], lines)


@row("uneven")
def uneven(run: Run) -> None:
    """People of uneven sizes: one with 100–120 photos, two with 35 and two with 10."""
    albums = [album(people(run.data("lfw")), _UNEVEN, seed) for seed in run.seeds]
    run.report("Built in, number not given", [accuracy(*_built_in(run, one)) for one in albums], unit="%")
    run.report("Built in, number given", [photo_accuracy(run, one) for one in albums], unit="%")
    scores = [photo_accuracy(run, one, models=run.models()) for one in albums]
    run.report("With models, number given", scores, unit="%")


@row("album-models", quick=True)
def album_with_models(run: Run) -> None:
    """Album, with models: all of the LFW folder, and again without its 24 best-known people."""
    lfw = people(run.data("lfw"))
    albums = {"Small album": (album(lfw, SMALL_ALBUM, run.seeds[0]), 0.98)}
    if not run.quick:
        run.require("infomap")
        tail = [photos for photos in lfw.values() if len(photos) < WELL_KNOWN_PHOTOS]
        albums = {
            "All": ([photo for photos in lfw.values() for photo in photos], 0.98),
            "Without the best known": ([photo for photos in tail for photo in photos], 0.975),
        }
    for name, (photos, target) in albums.items():
        truth = labels_of(photos)
        with scanned(run, photos, models=run.models()) as found:
            group(found.library)
            labels = found.groups()
            face_ids, stored = vectors.load(found.library, found.library.value("SELECT model FROM vectors"))
            rows = positions(face_ids, np.array([face_id or 0 for face_id in found.face_ids]))
        score = metrics.bcubed(truth, labels).f
        run.report(f"{name}: BCubed F", score, digits=4, target=at_least(target), floor=at_least(0.96))
        precision = metrics.pairwise(truth, labels).precision
        run.report(
            f"{name}: pairwise precision", precision, digits=4, target=at_least(0.99), floor=at_least(0.98)
        )
        if run.quick:
            continue
        best = {
            rival: max(metrics.bcubed(truth, np.where(rows >= 0, one[rows], -1)).f for one in sweep(stored))
            for rival, sweep in _RIVALS.items()
        }
        for rival, rival_score in best.items():
            run.report(f"{name}: BCubed F of {rival}, at its best threshold", rival_score, digits=4)
        run.report(
            f"{name}: lead over the best rival", score - max(best.values()), digits=4, target=at_least(0)
        )
    run.note(
        f"The recogniser is the one in the folder `{run.models().name}`; the rivals get the same vectors."
    )


def _dbscan(stored: np.ndarray) -> Iterator[np.ndarray]:
    distances = np.maximum(1 - stored @ stored.T, 0)
    for threshold in _THRESHOLDS:
        for least in (2, 3):
            yield DBSCAN(1 - threshold, min_samples=least, metric="precomputed").fit_predict(distances)


def _average_linkage(stored: np.ndarray) -> Iterator[np.ndarray]:
    tree = hierarchy.average(distance.squareform(np.maximum(1 - stored @ stored.T, 0), checks=False))
    for threshold in _THRESHOLDS:
        yield hierarchy.fcluster(tree, 1 - threshold, "distance")


def _infomap(stored: np.ndarray) -> Iterator[np.ndarray]:
    from infomap import Infomap

    graph, cosines = build_graph(stored), np.triu(stored @ stored.T, 1)
    for threshold in _THRESHOLDS:
        # On the graph of nearest neighbours, and on that of all pairs.
        for directed, ends in ((True, graph.edges(threshold)), (False, np.nonzero(cosines >= threshold))):
            weights = np.vecdot(stored[ends[0]], stored[ends[1]])
            network = Infomap(two_level=True, directed=directed, silent=True, seed=1)
            network.add_links(zip(ends[0].tolist(), ends[1].tolist(), weights.tolist(), strict=True))
            network.run()
            modules = network.get_modules()
            yield np.array([modules.get(node, -1) for node in range(len(stored))])


_RIVALS: dict[str, Callable[[np.ndarray], Iterator[np.ndarray]]] = {
    "DBSCAN": _dbscan,
    "average linkage": _average_linkage,
    "Infomap": _infomap,
}
