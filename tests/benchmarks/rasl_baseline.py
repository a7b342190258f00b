"""RASL (Peng et al., 2010), twice: on the engine's own sampling, and through the `rasl` package.

Ours is the rival in every table, since it is quick enough for every draw and can be given whatever the engine
gets. The row `against-rasl` holds it against the package. Both are slow, so their runs are kept.
"""

import contextlib
import hashlib
import importlib.metadata
import inspect
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import filelock
import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.stacks import Stack
from tisc_engine import warping
from tisc_engine.transforms import PARAMETER_COUNTS, compose, invert, to_matrices, to_parameters

# The limit in its authors' demos. The package's own is 1,000, and on faces it goes on for well past 25.
_ITERATIONS = 25
_PENALTY_GROWTH = 1.25  # Its authors' value.
# Of the inner loop's constraint. The package goes on to 1e-6, by when the steps have changed by under 2%.
_TOLERANCE = 1e-3


class RaslRun(NamedTuple):
    transforms: np.ndarray
    seconds: float  # Processor time on one thread, when the run was made.


def rasl(stack: Stack, blur: float = 0, normalise_light: bool = False) -> np.ndarray:
    """The transforms. As published, it doesn't smooth the images, and lets their frames drift."""
    images = warping.Stack(
        stack.images, stack.start, stack.frame_shape, blur=blur, normalise_light=normalise_light
    )
    size = PARAMETER_COUNTS[stack.rasl_transform or stack.transform]
    offsets = np.zeros((len(images), size))
    for _ in range(_ITERATIONS):
        warped = images.warp(offsets)
        steps = _steps(warped.rows, warped.jacobians(size))
        offsets = to_parameters(compose(to_matrices(offsets), to_matrices(steps)))[:, :size]
    return images.transforms(offsets)


def _steps(rows: np.ndarray, jacobians: np.ndarray) -> np.ndarray:
    """Minimise ‖A‖* + ‖E‖₁ / √m with rows + J Δτ = A + E, by inexact augmented Lagrange multipliers."""
    inverses = np.linalg.pinv((jacobians @ jacobians.mT).astype(float)).astype(np.float32)
    sparsity = rows.shape[1] ** -0.5
    largest = float(np.sqrt(np.linalg.eigvalsh(rows @ rows.T)[-1]))
    multipliers = rows / max(largest, float(np.abs(rows).sum(axis=0).max()) / sparsity)
    penalty, errors, moved = _PENALTY_GROWTH / largest, np.zeros_like(rows), rows
    while True:
        target = moved + multipliers / penalty
        low_rank = _shrunk(target - errors, 1 / penalty)
        target -= low_rank
        dense = target.clip(-sparsity / penalty, sparsity / penalty)
        errors = target - dense
        steps = inverses @ (jacobians @ (moved - rows - dense)[:, :, None])
        moved = rows + (steps.mT @ jacobians)[:, 0]
        violation = moved - low_rank - errors
        if not np.linalg.norm(violation) > _TOLERANCE * np.sqrt(len(rows)):
            return steps[:, :, 0].astype(float)
        multipliers += penalty * violation
        penalty *= _PENALTY_GROWTH


def _shrunk(matrix: np.ndarray, amount: float) -> np.ndarray:
    """The matrix with each singular value less by `amount`, or zero."""
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    kept = squares > amount**2
    return (vectors[:, kept] * (1 - amount / np.sqrt(squares[kept]))) @ (vectors[:, kept].T @ matrix)


def packaged_rasl(stack: Stack) -> np.ndarray:
    import rasl as package

    kind = getattr(package, f"{(stack.rasl_transform or stack.transform).capitalize()}Transform")
    starts = [kind().inset(image.shape, int(stack.start[0, 0, 2])) for image in stack.images]
    with contextlib.redirect_stdout(io.StringIO()):
        _, _, ends, _ = package.rasl(list(stack.images), starts, maxiter=_ITERATIONS)
    return np.array([end.params[:2] for end in ends])


def drift(stack: Stack, transforms: np.ndarray) -> np.ndarray:
    """The mean change of the frames, as a matrix in frame pixels."""
    return compose(invert(stack.start), transforms).mean(axis=0)


def without_drift(stack: Stack, transforms: np.ndarray) -> np.ndarray:
    """The same alignment in the frame that it started in, which the engine keeps."""
    return compose(transforms, invert(drift(stack, transforms)))


def cached_rasl(stack: Stack, cache: Path, **options: float) -> RaslRun:
    code = "".join(map(inspect.getsource, (rasl, _steps, _shrunk)))
    return _cached(stack, cache, f"{code} {_TOLERANCE} {options}", lambda: rasl(stack, **options))


def cached_packaged_rasl(stack: Stack, cache: Path) -> RaslRun:
    return _cached(stack, cache, importlib.metadata.version("rasl"), lambda: packaged_rasl(stack))


def _cached(stack: Stack, cache: Path, method: str, align: Callable[[], np.ndarray]) -> RaslRun:
    transform = stack.rasl_transform or stack.transform
    inputs = f"{stack.images.shape} {stack.frame_shape} {transform} {method} {_ITERATIONS}"
    path = cache / f"rasl-{hashlib.sha256(inputs.encode() + stack.images.tobytes()).hexdigest()[:16]}.npz"
    with filelock.FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with threadpool_limits(1):
                started = time.process_time()
                transforms = align()
                np.savez(path, transforms=transforms, seconds=time.process_time() - started)
        with np.load(path) as saved:
            return RaslRun(saved["transforms"], float(saved["seconds"]))
