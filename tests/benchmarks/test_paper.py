"""A comparison is worth only as much as its baselines and measures."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso

from tests.benchmarks import baselines, datasets, rasl_baseline
from tests.benchmarks.harness import Run
from tests.benchmarks.rows.paper.rasl import fisherface_rate
from tests.benchmarks.rows.paper.tables import alignment_score
from tests.benchmarks.scanned import scanned
from tests.benchmarks.stacks import Stack
from tests.engine.pictures import FRAME, disagreement, disturbed, starts
from tests.shared import shared
from tisc_engine import warping


@pytest.fixture
def subspaces():
    random = np.random.default_rng(0)
    rows = np.vstack([random.normal(size=(20, 3)) @ random.normal(size=(3, 40)) for _ in range(3)])
    rows += random.normal(0, 0.05, rows.shape)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), np.repeat(range(3), 20)


def test_ssc_reaches_the_lasso_objective(subspaces):
    rows, _ = subspaces
    weight = 50 / np.abs(rows @ rows.T - np.eye(60)).max(axis=0).min()
    lasso = Lasso(1 / (weight * 40), fit_intercept=False, max_iter=100_000, tol=1e-8).fit(rows[1:].T, rows[0])
    found = baselines.sparse_coefficients(rows, 50)

    def objective(weights):
        return np.abs(weights).sum() + weight / 2 * np.sum((rows[0] - weights @ rows[1:]) ** 2)

    assert not found.diagonal().any()
    assert objective(found[1:, 0]) == pytest.approx(objective(lasso.coef_), rel=0.01)


@pytest.mark.parametrize(("cluster", "setting"), [(baselines.lsr, 0.1), (baselines.ssc, 50)])
def test_the_subspace_baselines_separate_subspaces(subspaces, cluster, setting):
    rows, labels = subspaces
    assert baselines.accuracy(labels, cluster(rows, 3, setting)) == 100


def test_our_rasl_takes_the_steps_of_the_package():
    inner = pytest.importorskip("rasl.inner")
    warped = warping.Stack(disturbed(1, 12)[0], starts(12), FRAME, blur=0).at_start()
    jacobians = warped.jacobians(6)
    expected = np.array(inner.inner_ialm(warped.rows.astype(float), jacobians.mT.astype(float))[2])
    assert np.linalg.norm(rasl_baseline._steps(warped.rows, jacobians) - expected) < 0.02 * np.linalg.norm(
        expected
    )


def test_our_rasl_aligns_and_its_drift_can_be_undone():
    images, labels, to_pattern = disturbed(1, 12)
    stack = Stack(np.array(images), labels, FRAME, "affine")
    transforms = rasl_baseline.without_drift(stack, rasl_baseline.rasl(stack))
    assert disagreement(to_pattern, transforms) < 0.5 < 3 < disagreement(to_pattern, stack.start)
    assert rasl_baseline.drift(stack, transforms) == pytest.approx(np.eye(2, 3))


def test_the_alignment_score_counts_only_pairs_within_a_group():
    frames = np.array([0.0, 1000, 50_000, 52_000]).reshape(4, 1, 1)
    assert alignment_score(frames, np.array([0, 0, 1, 1])) == 2.5


def test_fisherfaces_are_never_tested_on_their_training_faces():
    noise, labels = np.random.default_rng(0).normal(size=(150, 60)), np.repeat(range(5), 30)
    assert fisherface_rate(noise, labels, 20, seed=0) < 40
    assert fisherface_rate(noise + 9 * np.eye(60)[labels], labels, 20, seed=0) == 100


def test_a_scanned_library_holds_just_the_photos_asked_for(tmp_path):
    photos = datasets.draw(datasets.people(shared("data/lfw")), 2, 3, seed=1)
    run = Run(tmp_path, None, False, [1], tmp_path, tmp_path, tmp_path)
    with scanned(run, photos) as first, scanned(run, photos[:3:-1]) as second:
        assert len(set(first.face_ids) - {None}) == 6
        assert second.face_ids == first.face_ids[:3:-1]
        assert sorted(second.library.column("SELECT face_id FROM members")) == sorted(second.face_ids)
        assert second.groups().tolist() == [-1, -1]
