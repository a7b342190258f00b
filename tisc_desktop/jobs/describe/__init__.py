"""Give every face a vector: the recogniser's, or else a short form of its gradient descriptor."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from tisc_desktop.faces.recogniser import Recogniser
from tisc_desktop.jobs.describe.space import POOR_QUALITY, Space
from tisc_desktop.jobs.describe.views import descriptors, suitable_views
from tisc_desktop.library import constraints, engine_state, queries, vectors
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step
from tisc_engine.basis import DIMENSIONS, Basis, fit_basis

_STAGE = "Describing faces"
_BASIS_KEY = "basis"
_BATCH, _RECOGNISER_BATCH = 100, 8
_SAMPLE = 5000
_SAVED_AT_ONCE = 1000


def describe(library: Library, recogniser: Recogniser | None, seed: int, progress: Progress) -> Space:
    """Compute the vectors that are missing or of another model. What is finished is saved."""
    if recogniser:
        space = Space(recogniser.name, pair_threshold=recogniser.pair_threshold)
        _recognise(library, recogniser, progress)
    else:
        space = _describe_built_in(library, seed, progress)
    space.remember(library)
    return space


def _batches(ids: Sequence[int], size: int, report: Callable[[int], None]) -> Iterator[Sequence[int]]:
    for first in range(0, len(ids), size):
        report(first)
        yield ids[first : first + size]


def _recognise(library: Library, recogniser: Recogniser, progress: Progress) -> None:
    lacking = vectors.lacking(library, recogniser.name)
    for ids in _batches(lacking, _RECOGNISER_BATCH, lambda done: progress(Step(_STAGE, done, len(lacking)))):
        patches = queries.patches(library, ids)
        faces = [face for face in queries.faces(library, ids) if face.id in patches]
        # A recogniser has learnt from five-point crops, which is what a start from landmarks gives.
        boxes = [face.green if face.landmarks is None else face.start for face in faces]
        found = recogniser.vectors([patches[face.id] for face in faces], boxes)
        vectors.save(library, recogniser.name, [face.id for face in faces], found)


def _describe_built_in(library: Library, seed: int, progress: Progress) -> Space:
    snapshot = constraints.read(library, lambda: progress(Step(_STAGE)))
    state = engine_state.load(library, _BASIS_KEY)
    if state is None or _is_outgrown(state, len(vectors.lacking(library, str(state["name"]))), snapshot):
        state = _learn_basis(library, snapshot, seed, progress)
    name, basis = str(state["name"]), _basis_of(state)
    lacking = vectors.lacking(library, name)
    for ids in _batches(lacking, _BATCH, lambda done: progress(Step(_STAGE, done, len(lacking)))):
        if faces := vectors.aligned_patches(library, ids):
            found = basis.project(descriptors(faces, str(state["views"])))
            vectors.save(library, name, [face.face_id for face in faces], found)
    return Space(name, spread=basis.spread, cohesion=basis.cohesion)


def _is_outgrown(state: dict[str, np.ndarray], lacking: int, snapshot: constraints.Snapshot) -> bool:
    """A basis from few faces spans little else, and one from many lasts until they have doubled."""
    learnt_from = int(state["faces"])
    if learnt_from < 2 * DIMENSIONS:
        return lacking > 0
    return len(snapshot.face_ids) >= (1.3 if learnt_from < _SAMPLE else 2) * learnt_from


def _learn_basis(
    library: Library, snapshot: constraints.Snapshot, seed: int, progress: Progress
) -> dict[str, np.ndarray]:
    shuffled = np.random.default_rng(seed).permutation(len(snapshot.face_ids))
    unfit = (snapshot.states == constraints.EXCLUDED) | (snapshot.qualities < POOR_QUALITY)
    ids = snapshot.face_ids[shuffled if unfit.all() else shuffled[~unfit[shuffled]]][:_SAMPLE].tolist()
    report = partial(Step, "Learning what the faces share", total=len(ids))
    first = vectors.aligned_patches(library, ids[:_BATCH])
    views = suitable_views(first)
    described, parts = [], []
    for some in _batches(ids, _BATCH, lambda done: progress(report(done))):
        faces = vectors.aligned_patches(library, some)
        described += [face.face_id for face in faces]
        parts.append(descriptors(faces, views))
    rows = np.concatenate(parts)
    basis = fit_basis(rows, seed, lambda _: progress(report(len(ids))))
    axes = basis.axes.astype(np.float16)
    name = vectors.BUILT_IN_PREFIX + hashlib.sha256(basis.mean.tobytes() + axes.tobytes()).hexdigest()[:12]
    # How alike whole images are depends on how they were cropped, so it says nothing of who is in them.
    cohesion = 0.0 if any(face.whole_size for face in first) else basis.cohesion
    found = {"name": name, "faces": len(snapshot.face_ids), "views": views, "mean": basis.mean, "axes": axes}
    state = {key: np.asarray(value) for key, value in found.items()}
    state["statistics"] = np.array([basis.spread, cohesion])
    engine_state.save(library, _BASIS_KEY, state)
    basis = _basis_of(state)
    for start in range(0, len(rows), _SAVED_AT_ONCE):
        progress(report(len(ids)))
        part = slice(start, start + _SAVED_AT_ONCE)
        vectors.save(library, name, described[part], basis.project(rows[part]))
    return state


def _basis_of(state: dict[str, np.ndarray]) -> Basis:
    return Basis(state["mean"], state["axes"].astype(np.float32), *state["statistics"].tolist())
