import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tallybayes as tb

pytestmark = pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")


@pytest.mark.parametrize("n_classes", [1, 2, 7, 600])
def test_probabilities_are_right_to_the_last_digits(n_classes):
    random = np.random.default_rng(0)
    labels = np.arange(5 * n_classes) % n_classes
    model = tb.NaiveBayes().fit(random.normal(size=(len(labels), 1)), labels)
    questions = 10 ** random.uniform(-3, 2, (1_001, 1))
    scores = model.predict_joint_log_proba(questions)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    expected = odds / odds.sum(axis=1, keepdims=True)
    assert_allclose(model.predict_proba(questions), expected, rtol=1e-14, atol=1e-323)


def test_an_impossible_class_gets_zero_and_an_impossible_row_the_prior():
    model = tb.NaiveBayes(alpha=0).fit([["a", "x"], ["b", "y"]], [0, 1])
    with pytest.warns(tb.TallybayesWarning, match="21 of the rows are impossible"):
        found = model.predict_proba([["b", "y"], ["a", "y"]] * 21)
    assert_array_equal(found, [[0, 1], [0.5, 0.5]] * 21)
