import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tallybayes.kernels.posterior import to_probabilities


@pytest.mark.parametrize("n_classes", [1, 2, 7, 600])
def test_probabilities_are_right_to_the_last_digits(n_classes):
    scores = -(10 ** np.random.default_rng(0).uniform(-3, 3, (1_001, n_classes)))
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    assert to_probabilities(scores, np.zeros(n_classes)) == 0
    assert_allclose(scores, odds / odds.sum(axis=1, keepdims=True), rtol=1e-14, atol=1e-323)


def test_an_impossible_class_gets_zero_and_an_impossible_row_the_fallback():
    scores = np.array([[-np.inf, 5], [-1e300, 0], [-np.inf, -np.inf]])
    assert to_probabilities(scores, np.log([0.5, 0.5])) == 1
    assert_array_equal(scores, [[0, 1], [0, 1], [0.5, 0.5]])
