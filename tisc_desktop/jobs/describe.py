"""Give every face a vector: the recogniser's, or else a short form of its gradient descriptor."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import cv2
import numpy as np

from tisc_desktop.faces.patches import open_patch
from tisc_desktop.faces.recogniser import Recogniser
from tisc_desktop.geometry import compose
from tisc_desktop.jobs.options import DEFAULT_STRICTNESS
from tisc_desktop.library import constraints, engine_state, queries, vectors
from tisc_desktop.library.database import Library
from tisc_desktop.library.vectors import AlignedPatch
from tisc_desktop.progress import Progress, Step
from tisc_engine.basis import DIMENSIONS, Basis, fit_basis
from tisc_engine.descriptors import Describer
from tisc_engine.merging import Thresholds

POOR_QUALITY = 0.3
_STAGE = "Describing faces"
_SPACE_SETTING, _BASIS_KEY = "vector space", "basis"
_BATCH, _RECOGNISER_BATCH = 128, 8
_SAMPLE = 4000
_FACE_DESCRIBER = Describer((104, 80), mirrored=True)
_FACE_HEIGHT, _FACE_CENTRE_Y = 0.95, 0.06


@dataclass(frozen=True)
class Space:
    """The model whose vectors are in use. Vectors of any other are never read."""

    model: str
    pair_threshold: float

    @classmethod
    def last_used(cls, library: Library) -> Self | None:
        stored = library.setting(_SPACE_SETTING)
        return None if stored is None else cls(**stored)

    @property
    def built_in(self) -> bool:
        return self.model.startswith(vectors.BUILT_IN_PREFIX)

    def thresholds(self, strictness: float | None = None) -> Thresholds:
        strictness = DEFAULT_STRICTNESS if strictness is None else strictness
        # As an angle, so that no threshold, however high, passes 1.
        factor = 1.35 * 2 ** (strictness - DEFAULT_STRICTNESS)
        join, found = (
            float(np.tanh(np.arctanh(self.pair_threshold) * factor * more)) for more in (1.04, 1.08)
        )
        return Thresholds(join, found, copy=max(0.92, (1 + found) / 2))


def describe(library: Library, recogniser: Recogniser | None, seed: int, progress: Progress) -> Space:
    """Compute the vectors that are missing or of another model. What is finished is saved."""
    if recogniser:
        space = Space(recogniser.name, recogniser.pair_threshold)
        _recognise(library, recogniser, progress)
    else:
        space = _describe_built_in(library, seed, progress)
    if space != Space.last_used(library):
        library.set_setting(_SPACE_SETTING, asdict(space))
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
    standing = constraints.read(library, lambda: progress(Step(_STAGE)))
    state = engine_state.load(library, _BASIS_KEY)
    if state is None or _is_outgrown(state, len(vectors.lacking(library, str(state["name"]))), standing):
        state = _learn_basis(library, standing, seed, progress)
    name, basis = str(state["name"]), _basis_of(state)
    lacking = vectors.lacking(library, name)
    for ids in _batches(lacking, _BATCH, lambda done: progress(Step(_STAGE, done, len(lacking)))):
        if faces := vectors.aligned_patches(library, ids):
            vectors.save(library, name, [face.face_id for face in faces], basis.project(_descriptors(faces)))
    return Space(name, basis.chance)


def _is_outgrown(state: dict[str, np.ndarray], lacking: int, standing: constraints.Standing) -> bool:
    """A basis from few faces spans little else, and one from many lasts until they have doubled."""
    learnt_from = int(state["faces"])
    if learnt_from < 2 * DIMENSIONS:
        return lacking > 0
    return len(standing.face_ids) >= (1.3 if learnt_from < _SAMPLE else 2) * learnt_from


def _learn_basis(
    library: Library, standing: constraints.Standing, seed: int, progress: Progress
) -> dict[str, np.ndarray]:
    shuffled = np.random.default_rng(seed).permutation(len(standing.face_ids))
    unfit = (standing.states == constraints.EXCLUDED) | (standing.qualities < POOR_QUALITY)
    ids = standing.face_ids[shuffled if unfit.all() else shuffled[~unfit[shuffled]]][:_SAMPLE].tolist()
    report = partial(Step, "Learning what the faces share", total=len(ids))
    described, parts = [], [_FACE_DESCRIBER([np.zeros(_FACE_DESCRIBER.shape, np.uint8)])[:0]]
    for some in _batches(ids, _BATCH, lambda done: progress(report(done))):
        if faces := vectors.aligned_patches(library, some):
            described += [face.face_id for face in faces]
            parts.append(_descriptors(faces))
    descriptors = np.concatenate(parts)
    basis = fit_basis(descriptors, seed, lambda _: progress(report(len(ids))))
    name = (
        vectors.BUILT_IN_PREFIX + hashlib.sha256(basis.mean.tobytes() + basis.axes.tobytes()).hexdigest()[:12]
    )
    state = {
        "name": np.array(name),
        "faces": np.array(len(standing.face_ids)),
        "mean": basis.mean,
        "axes": basis.axes.astype(np.float16),
        "chance": np.array(basis.chance),
    }
    engine_state.save(library, _BASIS_KEY, state)
    vectors.save(library, name, described, _basis_of(state).project(descriptors))
    return state


def _basis_of(state: dict[str, np.ndarray]) -> Basis:
    return Basis(state["mean"], state["axes"].astype(np.float32), float(state["chance"]))


def _descriptors(faces: Sequence[AlignedPatch]) -> np.ndarray:
    return _FACE_DESCRIBER(_crop(face, _FACE_DESCRIBER.shape) for face in faces)


def _crop(face: AlignedPatch, shape: tuple[int, int]) -> np.ndarray:
    rows, columns = shape
    steps, centre = np.full(2, _FACE_HEIGHT / rows), (0, _FACE_CENTRE_Y)
    if face.whole_size:
        steps, centre = np.divide(face.whole_size, (columns, rows)) / max(face.whole_size), (0, 0)
    to_face = np.column_stack([np.diag(steps), centre - steps * (columns - 1, rows - 1) / 2])
    crop = open_patch(face.patch).warp(compose(face.grouping, to_face), (columns, rows))
    return cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
