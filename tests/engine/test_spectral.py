import numpy as np
import pytest
from scipy import sparse

from tisc_engine import spectral
from tisc_engine.metrics import best_match_accuracy
from tisc_engine.spectral import normalized_cuts


def communities(count, each):
    """A sparse graph with ten edges inside its community for each item, and a weak one anywhere."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(count), each)
    others = labels[:, None] * each + random.integers(each, size=(len(labels), 11))
    others[:, 0] = random.integers(len(labels), size=len(labels))
    weights = np.tile([0.2, *[1] * 10], len(labels))
    graph = sparse.csr_array((weights, (np.repeat(range(len(labels)), 11), others.ravel())))
    return graph + graph.T, labels


@pytest.mark.parametrize("each", [20, 400])
@pytest.mark.parametrize("given", [5, None])
def test_finds_communities_and_their_number(each, given):
    graph, labels = communities(5, each)
    assert best_match_accuracy(labels, normalized_cuts(graph, given)) == 1


def test_dense_and_sparse_agree():
    graph, _ = communities(4, 15)
    assert best_match_accuracy(normalized_cuts(graph, 6), normalized_cuts(graph.toarray(), 6)) == 1


def test_items_without_edges_take_no_cluster():
    graph, labels = communities(3, 10)
    found = normalized_cuts(np.pad(graph.toarray(), (0, 40)), 3)
    assert best_match_accuracy(labels, found[:30]) == 1


@pytest.mark.parametrize("count", [6, 1600])
def test_a_graph_without_edges_still_gets_labels(count):
    assert set(normalized_cuts(sparse.csr_array((count, count)), 3)) <= {0, 1, 2}
    assert set(normalized_cuts(sparse.csr_array((count, count)), None)) == {0}


def test_too_many_clusters_are_refused():
    with pytest.raises(ValueError, match=r"n_clusters.* 2; got 3"):
        normalized_cuts(np.ones((2, 2)), 3)


@pytest.mark.parametrize("dense", [False, True])
def test_iteration_finds_the_same_cut_as_a_full_eigensolver(dense, monkeypatch):
    graph, labels = communities(12, 25)
    noisy = graph + sparse.random_array(graph.shape, density=0.1, rng=0)
    noisy = (noisy + noisy.T).toarray() if dense else noisy + noisy.T
    exact = normalized_cuts(noisy, 12)
    monkeypatch.setattr(spectral, "_LARGEST_DENSE", 0)
    calls = []
    assert best_match_accuracy(exact, normalized_cuts(noisy, 12, callback=lambda: calls.append(1))) == 1
    assert best_match_accuracy(labels, exact) > 0.95
    assert len(calls) > 8
