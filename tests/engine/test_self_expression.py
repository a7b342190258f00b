import tracemalloc

import numpy as np
import pytest

from tests.engine.oracle import constrained_z
from tisc_engine import self_expression

WIDE_AND_TALL = [(70, 90), (90, 70), (40, 5)]


def unit_rows(shape):
    rows = np.random.default_rng(0).random(shape, np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("shape", WIDE_AND_TALL)
def test_closed_forms_match_a_direct_constrained_solve(shape):
    rows = unit_rows(shape)
    z = constrained_z(rows.T.astype(float), 0.1)
    expected = rows - z.T @ rows
    residuals, objective = self_expression.residuals(rows, 0.1)
    assert self_expression.coefficients(rows, 0.1) == pytest.approx(z, abs=1e-4)
    assert residuals == pytest.approx(expected, abs=1e-4)
    assert residuals.dtype == np.float32
    assert objective == pytest.approx((expected**2).sum() + 0.1 * (z**2).sum(), rel=1e-3)
    assert self_expression.affinity(rows, 0.1) == pytest.approx((abs(z) + abs(z).T) / 2, abs=1e-4)


@pytest.mark.parametrize("shape", WIDE_AND_TALL)
def test_sparse_affinity_keeps_the_largest_coefficients(shape, monkeypatch):
    monkeypatch.setattr(self_expression, "_BLOCK_ENTRIES", 1000)
    rows = unit_rows(shape)
    z = constrained_z(rows.T.astype(float), 0.1)
    kept = np.where(z >= np.sort(z, axis=0)[-3], z, 0)
    found = self_expression.sparse_affinity(rows, 0.1, 3).toarray()
    assert found == pytest.approx((kept + kept.T) / 2, abs=1e-4)


@pytest.mark.parametrize("shape", WIDE_AND_TALL)
@pytest.mark.parametrize("lam", self_expression.LAM_RANGE)
def test_repeated_rows_survive_any_lam(shape, lam):
    rows = np.repeat(unit_rows(shape)[::2], 2, axis=0)
    residuals, _ = self_expression.residuals(rows, lam)
    assert residuals == pytest.approx(rows * (lam > 1), abs=1e-3)


def test_many_rows_build_no_square_matrix():
    rows = unit_rows((20_000, 16))
    tracemalloc.start()
    self_expression.residuals(rows, 1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * rows.nbytes
