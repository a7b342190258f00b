"""RASL (Peng et al., 2010) through the `rasl` package. It is slow, so its runs are kept."""

import contextlib
import hashlib
import importlib.metadata
import io
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import filelock
import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.stacks import Stack

# The limit in its authors' demos. The package's own is 1,000, and on faces it goes on for well past 25.
_ITERATIONS = 25


class RaslRun(NamedTuple):
    transforms: np.ndarray
    seconds: float  # Processor time on one thread, when the run was made.


def cached_rasl(stack: Stack, cache: Path) -> RaslRun:
    stack = replace(stack, transform=stack.rasl_transform or stack.transform)
    version = importlib.metadata.version("rasl")
    inputs = f"{stack.images.shape} {stack.frame_shape} {stack.transform} {version} {_ITERATIONS}"
    path = cache / f"rasl-{hashlib.sha256(inputs.encode() + stack.images.tobytes()).hexdigest()[:16]}.npz"
    with filelock.FileLock(path.with_suffix(".lock")):
        if not path.exists():
            np.savez(path, **_rasl(stack)._asdict())
        with np.load(path) as saved:
            return RaslRun(saved["transforms"], float(saved["seconds"]))


def _rasl(stack: Stack) -> RaslRun:
    import rasl

    kind = getattr(rasl, f"{stack.transform.capitalize()}Transform")
    margin = int(stack.start[0, 0, 2])
    starts = [kind().inset(image.shape, margin) for image in stack.images]
    with threadpool_limits(1), contextlib.redirect_stdout(io.StringIO()):
        started = time.process_time()
        _, _, ends, _ = rasl.rasl(list(stack.images), starts, maxiter=_ITERATIONS)
        return RaslRun(np.array([end.params[:2] for end in ends]), time.process_time() - started)
