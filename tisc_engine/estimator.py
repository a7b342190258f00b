"""The scikit-learn face of the engine. docs/engine.md is its manual."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state

from tisc_engine import affinities, alignment, checks, self_expression
from tisc_engine.alignment import Iteration
from tisc_engine.joint import joint_update
from tisc_engine.margins import suitable_margin
from tisc_engine.spectral import normalized_cuts
from tisc_engine.transforms import PARAMETER_COUNTS, compose, invert, stretch_over
from tisc_engine.warping import Stack, fitting_shape


class TISC(ClusterMixin, BaseEstimator):
    """Transformation Invariant Subspace Clustering: align images and cluster them at the same time.

    Parameters
    ----------
    n_clusters : the number of clusters, or None to estimate it.
    transform : "translation", "euclidean", "similarity" or "affine"; "none" aligns nothing, which is LSR.
    frame_shape : (height, width) of the common frame. None takes the images' own, reduced if it is large.
    margin : the share of the frame ignored at each side. None is 0.15 on whole images with busy rims, else 0.
    lam : the λ of Eq. 6. None sets it from the images' variance: near 0.04 for faces, and 1 for digits.
    model : what each image moves towards. "subspaces" is TISC; "mean" is least-squares congealing.
    update : "single" moves each image as if the others stood still; "joint" is the appendix's exact step.
    blur : the σ of the smoothing before each warp, in frame pixels.
    normalise_light : remove local brightness and contrast first. Better for faces that start nearly aligned.
    n_neighbors : each image's links in a sparse affinity of edge directions. None gives the paper's |Z|.
    max_iter, tol : stop after so many iterations, or when no image moves by `tol` frame pixels.
    random_state : the seed of Normalized Cuts.

    Attributes
    ----------
    labels_ : (n,), numbered from 0.
    n_clusters_ : the number given or estimated.
    transforms_ : (n, 2, 3), from a frame pixel (x, y) to an image pixel.
    affinity_matrix_ : (n, n), sparse unless `n_neighbors` is None.
    errors_ : (n,), the length of each unit-length image's residual.
    diverged_ : (n,), true where an image ran away and was put back at its start.
    n_iter_, objectives_ : the number of iterations, and Eq. 6 ÷ n at the start of each.
    stop_reason_ : "converged", "stalled", "iteration limit" or "nothing to align".
    frame_shape_, margin_, lam_ : the values used.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        transform: str = "affine",
        frame_shape: tuple[int, int] | None = None,
        margin: float | None = None,
        lam: float | None = None,
        model: str = "subspaces",
        update: str = "single",
        blur: float = 0.6,
        normalise_light: bool = False,
        n_neighbors: int | None = 12,
        max_iter: int = 100,
        tol: float = 0.02,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.transform = transform
        self.frame_shape = frame_shape
        self.margin = margin
        self.lam = lam
        self.model = model
        self.update = update
        self.blur = blur
        self.normalise_light = normalise_light
        self.n_neighbors = n_neighbors
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        images: Iterable[ArrayLike],
        initial_transforms: ArrayLike | None = None,
        *,
        callback: Callable[[Iteration], None] | None = None,
    ) -> Self:
        """Align and cluster 2-D arrays of any sizes. By default each frame starts on its whole image.

        `callback` hears of each iteration, and may raise to cancel.
        """
        self._check_parameters()
        seed = self._seed()
        arrays = checks.images(images)
        if arrays and self.n_clusters and self.n_clusters > len(arrays):
            raise ValueError(
                f"n_clusters can't exceed the number of images, {len(arrays)}; got {self.n_clusters}."
            )
        shape, starts, margin = self._frames(arrays, initial_transforms)
        top, left = int(shape[0] * margin), int(shape[1] * margin)
        inner_shape, inner_to_frame = (
            (shape[0] - 2 * top, shape[1] - 2 * left),
            np.array([[1, 0, left], [0, 1, top]]),
        )
        stack = Stack(
            arrays,
            compose(starts, inner_to_frame),
            inner_shape,
            blur=self.blur,
            normalise_light=self.normalise_light,
        )
        lam = self.lam or alignment.suitable_lam(stack)
        model, update = self._model_and_update(lam)
        aligned = alignment.align(
            stack,
            model,
            self.transform,
            update=update,
            momentum=0 if self.update == "joint" else alignment.MOMENTUM,  # The exact step would overshoot.
            prior_weight=alignment.prior_weight_for_few(len(stack)),
            max_iter=self.max_iter,
            tol=self.tol,
            callback=callback,
        )
        transforms = stack.transforms(aligned.offsets)
        if self.n_neighbors is None:
            self.affinity_matrix_ = affinities.of_pixels(aligned.rows, lam)
        else:
            self.affinity_matrix_ = affinities.of_edges(
                arrays, transforms, stack.frame.shape, self.n_neighbors
            )
        self.labels_ = normalized_cuts(self.affinity_matrix_, self.n_clusters if arrays else None, seed)
        self.n_clusters_ = len(np.unique(self.labels_))
        self.transforms_ = compose(transforms, invert(inner_to_frame))
        self.errors_, self.diverged_ = aligned.errors, aligned.diverged
        self.n_iter_, self.objectives_ = len(aligned.objectives), np.array(aligned.objectives)
        self.stop_reason_ = str(aligned.stop)
        self.frame_shape_, self.margin_, self.lam_ = shape, margin, lam
        return self

    def fit_predict(
        self, images: Iterable[ArrayLike], initial_transforms: ArrayLike | None = None, **options: Any
    ) -> np.ndarray:
        """`fit`, and return `labels_`."""
        return self.fit(images, initial_transforms, **options).labels_

    def _check_parameters(self) -> None:
        checks.one_of("transform", self.transform, PARAMETER_COUNTS)
        checks.one_of("model", self.model, ("subspaces", "mean"))
        checks.one_of("update", self.update, ("single", "joint"))
        checks.number("blur", self.blur, 0, 100)
        checks.flag("normalise_light", self.normalise_light)
        checks.number("tol", self.tol, 0)
        checks.whole_number("max_iter", self.max_iter, 0)
        if self.margin is not None:
            checks.number("margin", self.margin, 0, 0.4)
        if self.lam is not None:
            checks.number("lam", self.lam, *self_expression.LAM_RANGE)
        for name, value in (("n_clusters", self.n_clusters), ("n_neighbors", self.n_neighbors)):
            if value is not None:
                checks.whole_number(name, value, 1)

    def _model_and_update(self, lam: float) -> tuple[alignment.Model, alignment.Update]:
        model: alignment.Model
        if self.model == "mean":
            model, joint = alignment.congealing, joint_update(alignment.mean_coefficients)
        else:
            model = alignment.subspaces(lam)
            joint = joint_update(lambda rows: self_expression.coefficients(rows, lam))
        return model, joint if self.update == "joint" else alignment.single_steps

    def _seed(self) -> int:
        try:
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        except ValueError as error:
            raise ValueError(
                f"random_state must be None, a RandomState or a 32-bit seed; got {self.random_state!r}."
            ) from error

    def _frames(
        self, images: list[np.ndarray], initial_transforms: ArrayLike | None
    ) -> tuple[tuple[int, int], np.ndarray, float]:
        """The frame's shape, where it starts in each image, and its margin."""
        if initial_transforms is not None:
            if self.frame_shape is None:
                raise ValueError("frame_shape must be given with initial_transforms, which map its pixels.")
            starts = checks.initial_transforms(initial_transforms, len(images))
            return checks.frame_shape(self.frame_shape), starts, self.margin or 0
        if self.frame_shape is None:
            shape = fitting_shape(np.array([image.shape for image in images] or [(0, 0)]))
        else:
            shape = checks.frame_shape(self.frame_shape)
        starts = np.reshape([stretch_over(shape, image.shape) for image in images], (-1, 2, 3))
        return shape, starts, suitable_margin(images) if self.margin is None else self.margin
