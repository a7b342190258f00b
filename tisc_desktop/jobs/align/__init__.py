"""Give every face its green box and its transform for grouping.

TISC aligns a sample of good faces jointly. It is kept as a reference, and the other faces stream past it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tisc_desktop.faces import pose
from tisc_desktop.geometry import GreenBox
from tisc_desktop.jobs.align import false_boxes as align_false_boxes
from tisc_desktop.jobs.align.frames import Framing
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
FACE_FRAMING = Framing((38, 38), pixel=0.66 / 38, centre_y=0.07)
REFERENCE_SIZE = 1000
# Until a reference was drawn from this many faces, it is rebuilt each time that they double.
SETTLED_COUNT = 2000

_VERSION = 2
_STAGE = "Aligning faces"
_BATCH = 128
_RANK = 192
_BLUR = 0.5
_HOLD, _FEW_FACES_FIRMNESS = 1.5, 5
_WHOLE_HOLD = 0.1  # No detector has placed a whole image, so it may have far to go.
_USUAL_LAM = 0.1
# The user's λ is on the paper's scale, and frames without their lighting vary this much more than grey ones.
_LAM_SCALE = 10


@dataclass(frozen=True)
class AlignReport:
    aligned: int  # In this run.
    false_boxes: int  # Of those.


@dataclass(frozen=True)
class _Standard:
    """What later faces are aligned to and judged by."""

    framing: Framing
    reference: Reference
    hold: float
    usual_error: float


def align(
    library: Library,
    *,
    transform: str = "affine",
    lam: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> AlignReport:
    """Align the faces that lack a current alignment. A cancelled run keeps what it has finished."""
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
        self._recipe = f"{_VERSION} {transform} {self._lam:g} {seed} {self._generation()}"
        self.done = self.false_boxes = self._total = 0

    def align(self) -> None:
        stale = alignments.stale_ids(self._library, self._recipe, whole=self._whole)
        self._total = len(stale)
        if not stale:
            return
        if self._stored_standard() is None:
            members = self._build_standard(stale)
            stale = [face_id for face_id in stale if face_id not in members]
        standard = self._stored_standard()
        assert standard is not None
        for first in range(0, len(stale), _BATCH):
            faces = alignments.load(self._library, stale[first : first + _BATCH])
            stack = self._stack(standard.framing, faces)
            offsets = standard.reference.align(stack, "affine", standard.hold)
            warped = stack.warp(offsets)
            errors = warped.errors(standard.reference.residuals(warped.rows))
            self._save(self._results(standard, faces, stack, offsets, errors))
        self._report()

    def _generation(self) -> int:
        """The number of faces that the reference is drawn from. When it changes, all are aligned again."""
        drawn_from: int = self._library.setting(self._key, 0)
        if drawn_from < SETTLED_COUNT:
            count = alignments.count(self._library, whole=self._whole)
            if count >= max(2 * drawn_from, 1):
                self._library.set_setting(self._key, count)
                return count
        return drawn_from

    def _stored_standard(self) -> _Standard | None:
        state = engine_state.load(self._library, self._key)
        if state is None or state["recipe"] != self._recipe:
            return None
        (height, width), (pixel, centre_y, hold, usual_error) = (
            state["shape"].tolist(),
            state["numbers"].tolist(),
        )
        return _Standard(
            Framing((height, width), pixel, centre_y), Reference(state["basis"]), hold, usual_error
        )

    def _build_standard(self, stale: list[int]) -> set[int]:
        """Align a sample jointly, save it and those of its faces that were stale, and return its ids."""
        ids = self._sample() or stale[:REFERENCE_SIZE]
        faces = alignments.load(self._library, ids)
        framing = (
            Framing.of_whole(alignments.whole_shapes(self._library, ids)) if self._whole else FACE_FRAMING
        )
        stack = self._stack(framing, faces)
        few = alignment.hold_for_few(len(faces))
        hold = _WHOLE_HOLD + few if self._whole else _HOLD + _FEW_FACES_FIRMNESS * few

        def report(now: alignment.Iteration) -> None:
            self._progress(Step(_STAGE, self.done, self._total, framing.average(now.frames), now.objective))

        aligned = alignment.align(stack, alignment.subspaces(self._lam), "affine", hold=hold, callback=report)
        self._report()
        reference = Reference.of(aligned.rows, self._lam, _RANK)
        self._report()
        standard = _Standard(
            framing, reference, hold, align_false_boxes.largest_usual_error(faces, aligned.errors)
        )
        results, wanted = self._results(standard, faces, stack, aligned.offsets, aligned.errors), set(stale)
        numbers = framing.pixel, framing.centre_y, hold, standard.usual_error
        state = {"recipe": self._recipe, "shape": framing.shape, "numbers": numbers, "basis": reference.basis}
        with self._library.transaction():
            engine_state.save(self._library, self._key, state)
            self._save([one for one in results if one.face.id in wanted])
        return set(ids)

    def _sample(self) -> list[int]:
        """A draw from the better faces, since the very best are all alike."""
        ids = alignments.best_first(self._library, whole=self._whole)
        better = ids if self._whole else ids[: max(REFERENCE_SIZE, len(ids) * 3 // 4)]
        return sorted(np.random.default_rng(self._seed).permutation(better)[:REFERENCE_SIZE].tolist())

    def _stack(self, framing: Framing, faces: Sequence[Unaligned]) -> Stack:
        starts = [face.start for face in faces]
        return framing.stack(faces, starts, self._report, blur=_BLUR, normalise_light=True)

    def _results(
        self,
        standard: _Standard,
        faces: Sequence[Unaligned],
        stack: Stack,
        offsets: np.ndarray,
        errors: np.ndarray,
    ) -> list[Aligned]:
        """One affine fit serves both: each simpler transform is its first few parameters."""
        groupings, greens = (
            standard.framing.in_photos(faces, stack.transforms(offsets[:, : PARAMETER_COUNTS[kind]]))
            for kind in (self._transform, "similarity")
        )
        return [
            Aligned(
                face,
                grouping=face.hand_box.matrix if face.hand_box else grouping,
                green=GreenBox.from_matrix(green),
                error=error,
                false_box=align_false_boxes.is_false(face, error, standard.usual_error),
                yaw=None if face.landmarks is None else pose.yaw(face.landmarks),
            )
            for face, grouping, green, error in zip(faces, groupings, greens, errors.tolist(), strict=True)
        ]

    def _save(self, results: list[Aligned]) -> None:
        alignments.save(self._library, self._recipe, results)
        self.done += len(results)
        self.false_boxes += sum(one.false_box for one in results)

    def _report(self) -> None:
        self._progress(Step(_STAGE, self.done, self._total))
