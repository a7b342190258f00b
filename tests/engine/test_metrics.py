import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from tisc_engine.metrics import bcubed, best_match_accuracy, pairwise

labellings = st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), min_size=1, max_size=12)


def together(labels):
    labels = np.array(labels)
    return (labels[:, None] == labels) & (labels != -1) | np.eye(len(labels), dtype=bool)


def test_accuracy_pairs_groups_with_classes_one_to_one():
    assert best_match_accuracy(list("aaabbb"), [5, 5, 5, 2, 2, 2]) == 1
    assert best_match_accuracy([0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0, 0]) == pytest.approx(4 / 7)
    assert best_match_accuracy([0, 0, 0, 0], [-1, -1, -1, -1]) == 0.25


@given(labellings)
def test_scores_follow_their_definitions(items):
    truth, found = zip(*items, strict=True)
    same, joined = together(truth), together(found)
    both = (same & joined).sum(axis=1)
    precision, recall = np.mean(both / joined.sum(axis=1)), np.mean(both / same.sum(axis=1))
    assert bcubed(truth, found) == pytest.approx((precision, recall, 2 / (1 / precision + 1 / recall)))

    pairs = list(itertools.combinations(range(len(items)), 2))
    precision = np.mean([same[pair] for pair in pairs if joined[pair]] or [1])
    recall = np.mean([joined[pair] for pair in pairs if same[pair]] or [1])
    assert pairwise(truth, found)[:2] == pytest.approx((precision, recall))


def test_labels_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match=r"\(2,\) and \(1,\)"):
        bcubed([0, 1], [0])


def test_accuracy_equals_the_dense_assignment():
    random = np.random.default_rng(0)
    for classes, groups in random.integers(1, 12, (40, 2)):
        truth, found = random.integers(classes, size=30), random.integers(groups, size=30)
        counts = contingency_matrix(truth, found)
        expected = counts[linear_sum_assignment(counts, maximize=True)].sum() / 30
        assert best_match_accuracy(truth, found) == pytest.approx(expected)


def test_accuracy_of_a_large_library_that_is_all_ungrouped():
    assert best_match_accuracy(np.arange(100_000) // 10, np.full(100_000, -1)) == pytest.approx(0.1)
