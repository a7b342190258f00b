"""Give every face its green box and its transform for grouping.

TISC aligns a sample of good faces jointly. That sample is kept as a reference, and the others stream past it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tisc_desktop.geometry import GreenBox
from tisc_desktop.jobs.align_frames import Framing
from tisc_desktop.library import alignments, engine_state
from tisc_desktop.library.alignments import Aligned, Unaligned
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step, silent
from tisc_engine import alignment
from tisc_engine.reference import Reference
from tisc_engine.self_expression import LAM_RANGE
from tisc_engine.transforms import PARAMETER_COUNTS
from tisc_engine.warping import Stack

# Brows to mouth. Hair and background would be aligned in place of the face.
FACE_FRAMING = Framing((40, 32), pixel=0.75 / 40, centre_y=0.09)
REFERENCE_SIZE = 700
# Until a reference was drawn from this many faces, it is rebuilt each time that they double.
SETTLED_COUNT = 2000

_VERSION = 1
_STAGE = "Aligning faces"
_BATCH = 256
_RANK = 128
_BLUR = 0.6
_HOLD = 0.5
_USUAL_LAM = 0.1
# The user's λ is on the paper's scale, and frames without their lighting vary this much more than grey ones.
_LAM_SCALE = 10


@dataclass(frozen=True)
class AlignReport:
    aligned: int  # In this run.
    false_boxes: int  # Of those.


def align(
    library: Library,
    *,
    transform: str = "affine",
    lam: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> AlignReport:
    """Align the faces that lack a current alignment. What is finished is saved, even if the run is cancelled."""
    with library.exclusive_job():
        runs = [_Run(library, whole, transform, lam or _USUAL_LAM, seed, progress) for whole in (False, True)]
        for run in runs:
            run.align()
    return AlignReport(sum(run.done for run in runs), sum(run.false_boxes for run in runs))


class _Run:
    """The whole images of a library, or its other faces: each kind has its own frame and reference."""

    def __init__(
        self, library: Library, whole: bool, transform: str, lam: float, seed: int, progress: Progress
    ) -> None:
        self._library, self._whole, self._progress = library, whole, progress
        self._transform, self._seed = transform, seed
        self._lam = float(np.clip(lam * _LAM_SCALE, *LAM_RANGE))
        self._key = "whole image reference" if whole else "face reference"
        self._framing = FACE_FRAMING
        self.done = self.false_boxes = self._total = 0

    def align(self) -> None:
        recipe = f"{_VERSION} {self._transform} {self._lam!r} {self._seed} {self._generation()}"
        stale = alignments.stale_ids(self._library, recipe, whole=self._whole)
        self._total = len(stale)
        if not stale:
            return
        state = engine_state.load(self._library, self._key)
        if state is None or state["recipe"] != recipe:
            state = self._build_reference(recipe, set(stale))
            stale = alignments.stale_ids(self._library, recipe, whole=self._whole)
        elif self._whole:
            self._framing = Framing.of_whole(state["shapes"])
        reference, hold = Reference(state["basis"]), _HOLD + alignment.hold_for_few(int(state["size"]))
        for first in range(0, len(stale), _BATCH):
            faces = alignments.load(self._library, stale[first : first + _BATCH])
            stack = self._stack(faces)
            offsets = reference.align(stack, "affine", hold)
            errors = np.linalg.norm(reference.residuals(stack.warp(offsets).rows), axis=1)
            self._save(recipe, self._results(faces, stack, offsets, errors))

    def _generation(self) -> int:
        """The number of faces that the reference is drawn from. When it changes, all are aligned again."""
        drawn_from = self._library.setting(self._key, 0)
        count = alignments.count(self._library, whole=self._whole)
        if drawn_from < SETTLED_COUNT and count >= max(2 * drawn_from, 1):
            drawn_from = count
            self._library.set_setting(self._key, count)
        return drawn_from

    def _build_reference(self, recipe: str, stale: set[int]) -> dict[str, np.ndarray]:
        ids = self._sample() or sorted(stale)[:REFERENCE_SIZE]
        shapes = alignments.whole_shapes(self._library, ids)
        if self._whole:
            self._framing = Framing.of_whole(shapes)
        faces = alignments.load(self._library, ids)
        stack = self._stack(faces)
        hold = _HOLD + alignment.hold_for_few(len(faces))
        aligned = alignment.align(
            stack, alignment.subspaces(self._lam), "affine", hold=hold, callback=self._report_iteration
        )
        basis = Reference.of(aligned.rows, self._lam, _RANK).basis
        state = {"recipe": np.array(recipe), "basis": basis, "size": np.array(len(faces)), "shapes": shapes}
        results = self._results(faces, stack, aligned.offsets, aligned.errors)
        with self._library.transaction():
            engine_state.save(self._library, self._key, state)
            self._save(recipe, [one for one in results if one.face.id in stale])
        return state

    def _sample(self) -> list[int]:
        """A draw from the better half, since the very best faces are all alike."""
        ids = alignments.best_first(self._library, whole=self._whole)
        better = ids if self._whole else ids[: max(REFERENCE_SIZE, len(ids) // 2)]
        return sorted(np.random.default_rng(self._seed).permutation(better)[:REFERENCE_SIZE].tolist())

    def _stack(self, faces: Sequence[Unaligned]) -> Stack:
        starts = [face.start for face in faces]
        return self._framing.stack(faces, starts, self._report, blur=_BLUR, normalise_light=True)

    def _results(
        self, faces: Sequence[Unaligned], stack: Stack, offsets: np.ndarray, errors: np.ndarray
    ) -> list[Aligned]:
        groupings, greens = (
            self._framing.in_photos(faces, stack.transforms(offsets[:, : PARAMETER_COUNTS[kind]]))
            for kind in (self._transform, "similarity")
        )
        return [
            Aligned(
                face,
                grouping=face.hand_box.matrix if face.hand_box else grouping,
                green=GreenBox.from_matrix(green),
                error=float(error),
                false_box=False,
            )
            for face, grouping, green, error in zip(faces, groupings, greens, errors, strict=True)
        ]

    def _save(self, recipe: str, results: list[Aligned]) -> None:
        alignments.save(self._library, recipe, results)
        self.done += len(results)
        self.false_boxes += sum(one.false_box for one in results)

    def _report(self) -> None:
        self._progress(Step(_STAGE, self.done, self._total))

    def _report_iteration(self, now: alignment.Iteration) -> None:
        self._progress(Step(_STAGE, self.done, self._total, self._framing.average(now.frames), now.objective))
