"""The methods that TISC is compared with: align first, or not at all, and then cluster."""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from tests.benchmarks.harness import Run, mean_and_spread
from tests.benchmarks.rasl_baseline import cached_rasl
from tests.benchmarks.stacks import Stack
from tisc_engine import TISC, self_expression, warping
from tisc_engine.metrics import best_match_accuracy
from tisc_engine.spectral import normalized_cuts

_SSC_ITERATIONS = 100
_RASL_SMALL = 175


def accuracy(truth: np.ndarray, found: np.ndarray) -> float:
    return 100 * best_match_accuracy(truth, found)


def fit_engine(stack: Stack, **settings: object) -> TISC:
    """The engine with its defaults, from the stack's starting frames."""
    engine = TISC(stack.classes, transform=stack.transform, frame_shape=stack.frame_shape, random_state=0)
    return engine.set_params(**settings).fit(stack.images, stack.start)


def unit_rows(stack: Stack, transforms: np.ndarray) -> np.ndarray:
    """The frames as the engine sees them, so that no baseline loses by its sampling or smoothing."""
    sampled = warping.Stack(stack.images, transforms, stack.frame_shape, blur=TISC().blur)
    return sampled.warp(np.zeros((len(transforms), 0))).rows


def kmeans(rows: np.ndarray, classes: int, restarts: int) -> np.ndarray:
    return KMeans(classes, n_init=restarts, random_state=0).fit_predict(rows)


def lsr(rows: np.ndarray, classes: int, lam: float) -> np.ndarray:
    """Least squares regression (Lu et al., 2012)."""
    return normalized_cuts(self_expression.affinity(rows, lam), classes)


def ssc(rows: np.ndarray, classes: int, alpha: float) -> np.ndarray:
    """Sparse subspace clustering (Elhamifar and Vidal, 2013)."""
    weights = np.abs(sparse_coefficients(rows, alpha))
    weights /= np.maximum(weights.max(axis=0), 1e-9)
    return normalized_cuts(weights + weights.T, classes)


def sparse_coefficients(rows: np.ndarray, alpha: float) -> np.ndarray:
    """Minimise ‖C‖₁ + (α / μ) ‖X − Cᵀ X‖² / 2 with C_ii = 0, by ADMM. Below α = 1, some column is empty."""
    identity = np.eye(len(rows))
    gram = rows.astype(float) @ rows.T
    fit = gram * alpha / max(np.abs(gram * (1 - identity)).max(axis=0).min(), 1e-2)
    penalty = 20.0
    inverse = np.linalg.inv(fit + penalty * identity)
    fixed, pull = (inverse @ fit).astype(np.float32), (penalty * inverse).astype(np.float32)
    sparse, dual = np.zeros_like(fixed), np.zeros_like(fixed)
    for _ in range(_SSC_ITERATIONS):
        wanted = fixed + pull @ (sparse - dual) + dual
        sparse = wanted - wanted.clip(-1 / penalty, 1 / penalty)
        np.fill_diagonal(sparse, 0)
        dual = wanted - sparse
    return sparse


# Each is credited with the best of its settings, chosen with the labels, which TISC never is.
CLUSTERERS: dict[str, tuple[Callable[..., np.ndarray], tuple[float, ...]]] = {
    "k-means": (kmeans, (10,)),
    "LSR": (lsr, (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)),
    "SSC": (ssc, (10, 50, 250, 1000)),
}


def rasl_draws(stacks: Sequence[Stack]) -> Sequence[Stack]:
    """RASL is slow, so it gets every draw only of the smallest size, and none without its package."""
    if importlib.util.find_spec("rasl") is None:
        return []
    return stacks if len(stacks[0].images) <= _RASL_SMALL else stacks[:1]


def alignments(run: Run, stacks: Sequence[Stack]) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Each rival alignment, with its transforms for as many of the draws as it is run on."""
    yield "unaligned", [stack.start for stack in stacks]
    yield "after congealing", [fit_engine(stack, model="mean").transforms_ for stack in stacks]
    if affordable := rasl_draws(stacks):
        yield "after RASL", [cached_rasl(stack, run.cache).transforms for stack in affordable]


def best_scores(clusterer: str, stacks: Sequence[Stack], transforms: Sequence[np.ndarray]) -> list[float]:
    cluster, settings = CLUSTERERS[clusterer]
    draws = [(stack, unit_rows(stack, moved)) for stack, moved in zip(stacks, transforms, strict=False)]
    tried = (
        [accuracy(stack.labels, cluster(rows, stack.classes, setting)) for stack, rows in draws]
        for setting in settings
    )
    return max(tried, key=np.mean)


@dataclass(frozen=True)
class Comparison:
    """Accuracies, one for each draw."""

    rivals: dict[str, dict[str, list[float]]]  # By alignment, then by clusterer.
    engine: list[float]

    HEADER = ("accuracy, %", "draws", *CLUSTERERS, "TISC engine, same draws")

    def lines(self) -> Iterator[list[object]]:
        for alignment, scores in self.rivals.items():
            draws = len(scores["LSR"])
            yield [alignment, draws, *map(mean_and_spread, [*scores.values(), self.engine[:draws]])]


def compare(run: Run, stacks: Sequence[Stack], engines: Sequence[TISC]) -> Comparison:
    rivals = {
        alignment: {name: best_scores(name, stacks, transforms) for name in CLUSTERERS}
        for alignment, transforms in alignments(run, stacks)
    }
    ours = [accuracy(stack.labels, engine.labels_) for stack, engine in zip(stacks, engines, strict=True)]
    return Comparison(rivals, ours)
