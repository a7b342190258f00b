"""TISC against RASL, like for like: clustering, recognition and speed."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from tests.benchmarks import baselines, figures
from tests.benchmarks.baselines import fit_engine, unit_rows
from tests.benchmarks.harness import Run, at_least, mean_and_spread, row
from tests.benchmarks.rasl_baseline import cached_packaged_rasl, cached_rasl, drift, without_drift
from tests.benchmarks.rows.paper.lfw import draws
from tests.benchmarks.stacks import Stack, face_stack

# λ and α were chosen on the tuning people, where RASL and the engine's defaults prefer the same.
_CLUSTERERS = {"pixels, LSR": 0.03, "pixels, SSC": 1000, "gradients": baselines.GRADIENT_LAM}
# What served TISC best on the tuning people: a frame as narrow as RASL's becomes, and normalised light.
_TUNED_FRAME, _TUNED_SAMPLING, _TUNED_LAM = (54, 28), {"blur": 0.3, "normalise_light": True}, 0.6
_TRAINING_FACES = (5, 10, 15, 20)
_SPLITS = 4


def _scores(stacks: list[Stack], transforms: list[np.ndarray]) -> dict[str, list[float]]:
    return {
        name: baselines.best_scores(name, stacks, transforms, [setting])
        for name, setting in _CLUSTERERS.items()
    }


@row("claim")
def claim(run: Run) -> None:
    """The paper's claim: TISC's alignment against RASL's, with the same features and clustering."""
    plain = [face_stack(photos) for photos in draws(run, 10)]
    tuned = [replace(stack, frame_shape=_TUNED_FRAME) for stack in plain]
    scores = {}
    for name, stacks, sampling, lam in (
        ("", plain, {}, None),
        (", tuned", tuned, _TUNED_SAMPLING, _TUNED_LAM),
    ):
        by_rasl = [cached_rasl(stack, run.cache, **sampling).transforms for stack in stacks]
        by_tisc = [fit_engine(stack, lam=lam, **sampling).transforms_ for stack in stacks]
        scores[f"TISC{name}"] = _scores(stacks, by_tisc)
        scores[f"RASL{name}"] = _scores(stacks, by_rasl)
        scores[f"RASL{name}, drift undone"] = _scores(stacks, list(map(without_drift, stacks, by_rasl)))
        width = np.mean([matrix[0, 0] for matrix in map(drift, stacks, by_rasl)])
        run.note(f"The frames of RASL{name} drift to {width:.0%} of their width.")
    for column in _CLUSTERERS:
        rivals = {name: line[column] for name, line in scores.items() if name.startswith("RASL")}
        strongest = max(rivals, key=lambda name: np.mean(rivals[name]))
        for ours in ("TISC", "TISC, tuned"):
            leads = np.subtract(scores[ours][column], rivals[strongest])
            label = f"{column}: lead of {ours} over {strongest}"
            run.report(label, leads, unit=" points", paper="ahead", target=at_least(0.1))
    lines = [(name, *map(mean_and_spread, line.values())) for name, line in scores.items()]
    run.table(("accuracy, %", *_CLUSTERERS), lines)


def fisherface_rate(rows: np.ndarray, labels: np.ndarray, training_faces: int, seed: int) -> float:
    """Nearest-neighbour recognition in the space of Fisherfaces (Belhumeur et al., 1997), on one split."""
    random, people = np.random.default_rng([seed, training_faces]), np.unique(labels)
    training = np.zeros(len(labels), bool)
    for person in people:
        training[random.choice(np.flatnonzero(labels == person), training_faces, replace=False)] = True
    # The classic N − c components leave the scatter within a person all but singular.
    components = min((training.sum() - len(people)) // 2, 100)
    recogniser = make_pipeline(
        PCA(components, random_state=0), LinearDiscriminantAnalysis(), KNeighborsClassifier(1)
    )
    return 100 * recogniser.fit(rows[training], labels[training]).score(rows[~training], labels[~training])


@row("recognition")
def recognition(run: Run) -> None:
    """Recognition after alignment: Fisherfaces on 10 people (Fig. 7)."""
    rates: dict[str, dict[int, list[float]]] = {}
    for stack in map(face_stack, draws(run, 10)):
        by_rasl = cached_rasl(stack, run.cache).transforms
        for name, transforms in (
            ("TISC", fit_engine(stack).transforms_),
            ("RASL", by_rasl),
            ("RASL, drift undone", without_drift(stack, by_rasl)),
            ("unaligned", stack.start),
        ):
            rate = partial(fisherface_rate, unit_rows(stack, transforms), stack.labels)
            for faces in _TRAINING_FACES:
                mean = np.mean([rate(faces, split) for split in range(_SPLITS)])
                rates.setdefault(name, {}).setdefault(faces, []).append(mean)
    for better, worse in (("TISC", "RASL"), ("RASL", "unaligned")):
        lead = min(np.mean(rates[better][faces]) - np.mean(rates[worse][faces]) for faces in _TRAINING_FACES)
        run.report(
            f"Least lead of {better} over {worse}", lead, unit=" points", paper="ahead", target=at_least(0)
        )
    header = ("recognised, %", *(f"{faces} training faces" for faces in _TRAINING_FACES))
    run.table(header, [(name, *map(mean_and_spread, curve.values())) for name, curve in rates.items()])
    figures.curves(run, "recognition", {"Fisherfaces": rates}, "training faces a person", "recognised, %")


@row("against-rasl")
def against_rasl(run: Run) -> None:
    """Aligning 175 faces: the engine against two RASLs, in processor time on one thread."""
    run.require("rasl")
    stacks = [face_stack(photos) for photos in draws(run, 5)[:3]]
    ours, our_seconds = zip(*(_timed(partial(baselines.align, stack)) for stack in stacks), strict=True)
    lines = [
        ("the engine", mean_and_spread(our_seconds, 2), *map(mean_and_spread, _scores(stacks, ours).values()))
    ]
    for name, cached, target in (
        ("the `rasl` package", cached_packaged_rasl, at_least(100)),
        ("our RASL", cached_rasl, None),
    ):
        transforms, seconds = zip(*(cached(stack, run.cache) for stack in stacks), strict=True)
        run.report(f"Faster than {name} by", np.divide(seconds, our_seconds), unit="×", target=target)
        lines.append(
            (name, mean_and_spread(seconds), *map(mean_and_spread, _scores(stacks, transforms).values()))
        )
    run.table(("", "seconds", *_CLUSTERERS), lines)
    run.note("RASL is timed when it fills the cache. Give an empty `--cache` to time all in one run.")


def _timed(align: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    with threadpool_limits(1):
        started = time.process_time()
        return align(), time.process_time() - started
