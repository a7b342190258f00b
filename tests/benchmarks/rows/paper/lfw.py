"""The paper's experiments on LFW, and the engine's speed against RASL + LSR."""

import time
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from tests.benchmarks import baselines, datasets, figures
from tests.benchmarks.app_runs import photo_accuracy
from tests.benchmarks.baselines import Comparison, accuracy, compare, fit_engine, rasl_draws, unit_rows
from tests.benchmarks.harness import Run, at_least, at_most, mean_and_spread, row
from tests.benchmarks.rasl_baseline import RaslRun, cached_rasl
from tests.benchmarks.stacks import Stack, face_stack
from tisc_engine.transforms import compose, invert

_SIZES = (5, 10, 15, 20)
_QUICK_SIZE = 10
_LAMBDAS = (0.05, 0.075, 0.1, 0.125, 0.15)
_TRAINING_FACES = (5, 10, 15, 20)
_SPLITS = 20
# The method, whether it uses models, its target at 20 people, and its floor in quick mode.
_PATHS = {
    "`--method paper`": ("paper", False, 64, 62),
    "Built in": ("auto", False, 90, 85),
    "With models": ("auto", True, 99, 97),
}


def _draws(run: Run, people: int) -> list[list[Path]]:
    everyone = datasets.people(run.data("lfw"))
    return [datasets.draw(everyone, people, datasets.WELL_KNOWN_PHOTOS, seed) for seed in run.seeds]


def _app_scores(run: Run, path: str, people: int) -> list[float]:
    method, with_models, _, _ = _PATHS[path]
    models = run.models() if with_models else None
    return [photo_accuracy(run, photos, method=method, models=models) for photos in _draws(run, people)]


@row("lfw", quick=True)
def lfw(run: Run) -> None:
    """LFW: 35 photos of each person, and the number of people given (Fig. 5)."""
    for path, (_, _, target, floor) in _PATHS.items():
        for people in [_QUICK_SIZE] if run.quick else _SIZES:
            goal = {"paper": "64%", "target": at_least(target)} if people == 20 else {}
            scores = _app_scores(run, path, people)
            run.report(f"{path}, {people} people", scores, unit="%", floor=at_least(floor), **goal)


@row("lfw-baselines")
def lfw_baselines(run: Run) -> None:
    """LFW: the baselines and the engine, from plain Viola–Jones boxes (Fig. 5)."""
    compared = {}
    for people in _SIZES:
        stacks = [face_stack(photos) for photos in _draws(run, people)]
        compared[people] = compare(run, stacks, [fit_engine(stack) for stack in stacks])
    lines = [[people, *line] for people, comparison in compared.items() for line in comparison.lines()]
    run.table(("people", *Comparison.HEADER), lines)
    ours = {
        f"App: {path.strip('`').lower()}": {people: _app_scores(run, path, people) for people in _SIZES}
        for path, (_, with_models, _, _) in _PATHS.items()
        if run.model_folder or not with_models
    }
    ours["TISC engine"] = {people: compared[people].engine for people in _SIZES}
    panels = {"Ours": ours} | {
        f"Baselines, {alignment}": {
            name: {people: compared[people].rivals[alignment][name] for people in _SIZES} for name in scores
        }
        for alignment, scores in compared[_SIZES[0]].rivals.items()
    }
    figures.curves(run, "lfw", panels, "people", "accuracy, %")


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
    """Recognition after alignment: Fisherfaces on one draw of 20 people, 20 splits (Fig. 7)."""
    run.require("rasl")
    stack = face_stack(_draws(run, 20)[0])
    by_rasl = cached_rasl(stack, run.cache).transforms
    drift = compose(invert(stack.start), by_rasl).mean(axis=0)
    rates = {}
    for name, transforms in (
        ("TISC", fit_engine(stack).transforms_),
        ("TISC with light normalised", fit_engine(stack, normalise_light=True).transforms_),
        ("RASL", by_rasl),
        ("RASL, drift undone", compose(by_rasl, invert(drift))),
        ("unaligned", stack.start),
    ):
        rows = unit_rows(stack, transforms)
        rates[name] = {
            faces: [fisherface_rate(rows, stack.labels, faces, split) for split in range(_SPLITS)]
            for faces in _TRAINING_FACES
        }
    for better, worse in (("TISC", "RASL"), ("RASL", "unaligned")):
        lead = min(np.mean(rates[better][faces]) - np.mean(rates[worse][faces]) for faces in _TRAINING_FACES)
        run.report(
            f"Least lead of {better} over {worse}", lead, unit=" points", paper="ahead", target=at_least(0)
        )
    header = ("recognised, %", *(f"{faces} training faces" for faces in _TRAINING_FACES))
    run.table(header, [(name, *map(mean_and_spread, curve.values())) for name, curve in rates.items()])
    run.note(f"RASL's frames drift to {drift[0, 0]:.0%} of their width, which leaves out more background.")
    figures.curves(run, "recognition", {"Fisherfaces": rates}, "training faces a person", "recognised, %")


@row("lambda")
def lambda_(run: Run) -> None:
    """λ from 0.05 to 0.15, on 10 people of LFW (Fig. 8)."""
    draws, curves = _draws(run, 10), {}
    for path, (method, with_models, _, _) in _PATHS.items():
        if not with_models:
            curve = {
                lam: [photo_accuracy(run, draw, method=method, lam=lam) for draw in draws] for lam in _LAMBDAS
            }
            span = np.ptp([np.mean(scores) for scores in curve.values()])
            run.report(f"{path}: best less worst", span, unit=" points", paper="flat", target=at_most(5))
            curves[path] = curve
    header = ("accuracy, %", *(f"λ = {lam}" for lam in _LAMBDAS))
    run.table(header, [(path, *map(mean_and_spread, curve.values())) for path, curve in curves.items()])
    plain = {path.strip("`"): curve for path, curve in curves.items()}
    figures.curves(run, "lambda", {"10 people": plain}, "λ", "accuracy, %")


@row("against-rasl")
def against_rasl(run: Run) -> None:
    """The engine against RASL + LSR: the same images and frame, processor time on one thread."""
    run.require("rasl")
    lines = []
    for people in (5, 20):
        stacks = rasl_draws([face_stack(photos) for photos in _draws(run, people)])
        rasls = [cached_rasl(stack, run.cache) for stack in stacks]
        our_scores, ours, theirs = np.transpose(list(map(_race, stacks, rasls)))
        their_scores = baselines.best_scores("LSR", stacks, [rasl.transforms for rasl in rasls])
        faces, leads = len(stacks[0].labels), our_scores - their_scores
        run.report(f"{faces} faces: faster by", theirs / ours, unit="×", target=at_least(100))
        run.report(f"{faces} faces: more accurate by", leads, unit=" points", target=at_least(0.1))
        lines.append((faces, mean_and_spread(ours, 2), mean_and_spread(theirs, 0)))
    run.table(("faces", "engine, s", "RASL + LSR, s"), lines)
    run.note("RASL is timed when it fills the cache. Give an empty `--cache` to time both in one run.")


def _race(stack: Stack, rasl: RaslRun) -> tuple[float, float, float]:
    """The engine's accuracy and seconds, and the seconds of RASL with one LSR."""
    with threadpool_limits(1):
        started = time.process_time()
        engine = fit_engine(stack)
        between = time.process_time()
        baselines.lsr(unit_rows(stack, rasl.transforms), stack.classes, 0.1)
        lsr_seconds = time.process_time() - between
    return accuracy(stack.labels, engine.labels_), between - started, rasl.seconds + lsr_seconds
