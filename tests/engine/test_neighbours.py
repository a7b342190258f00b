import numpy as np
import pytest

from tests.benchmarks.albums import synthetic_people
from tisc_engine import neighbours
from tisc_engine.neighbours import NEIGHBOURS, approximate_graph, build_graph, nearest, unit, update_graph


def brute_force(vectors):
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    return cosines, -np.sort(-cosines, axis=1)[:, : min(NEIGHBOURS, len(vectors) - 1)]


def assert_exact(graph, vectors):
    cosines, best = brute_force(vectors)
    listed = graph.indices[:, : best.shape[1]]
    np.testing.assert_allclose(graph.cosines[:, : best.shape[1]], best, atol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(cosines, listed, 1), best, atol=1e-4)
    assert (np.diff(np.sort(listed, axis=1)) > 0).all()
    assert (graph.indices[:, best.shape[1] :] == -1).all()


@pytest.mark.parametrize("count", [1, 2, 20, 21, 22, 300])
def test_a_small_graph_is_exact(count, monkeypatch):
    monkeypatch.setattr(neighbours, "_TARGET_BLOCK", 64)
    monkeypatch.setattr(neighbours, "_QUERY_BLOCK", 50)
    vectors = unit(np.random.default_rng(count).standard_normal((count, 8)))
    vectors[count // 2 :: 7] = vectors[0]
    vectors[1::9] = 0
    assert_exact(build_graph(vectors), vectors)


def test_nothing_to_search():
    some, none = np.eye(3, dtype=np.float32), np.empty((0, 3), np.float32)
    assert nearest(some, none, 2).indices.tolist() == [[-1, -1]] * 3
    assert nearest(none, some, 2).indices.shape == (0, 2)


def test_an_update_equals_a_new_search(monkeypatch):
    vectors = synthetic_people(1530, seed=1, dimensions=32)[0]
    graph = build_graph(vectors[:1500])
    kept = np.delete(np.arange(1530), [3, 700])
    moved_to = np.full(1530, -1)
    moved_to[kept] = np.arange(len(kept))
    monkeypatch.setattr(neighbours, "build_graph", None)
    assert_exact(update_graph(graph, moved_to[:1500], vectors[kept]), vectors[kept])


def test_the_approximate_graph_is_seeded_and_finds_nearly_all_close_neighbours():
    vectors = synthetic_people(5000, seed=2)[0]
    exact, found = build_graph(vectors), approximate_graph(vectors, seed=5)
    recalled = (exact.indices[:, :, None] == found.indices[:, None, :]).any(axis=2)
    assert recalled[exact.cosines > 0.5].mean() > 0.95
    assert (found.indices != np.arange(5000)[:, None]).all()
    assert np.array_equal(found.indices, approximate_graph(vectors, seed=5).indices)
