"""The logarithms of smoothed counts, which the kernels take a vector at a time."""

from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tallybayes.naive_bayes import MultinomialNB


@pytest.mark.parametrize("alpha", [5e-324, 1e-310, 1e-10, 0.5, 1, 1e100, 1e300])
def test_logarithms_are_right_to_the_last_digits(alpha):
    counts = np.append(10 ** np.random.default_rng(0).uniform(-20, 20, 500), [0, 1, 2**0.5])
    smoothed = [Decimal(count) + Decimal(alpha) for count in counts]
    log_total = sum(smoothed).ln()
    expected = [float(count.ln() - log_total) for count in smoothed]

    model = MultinomialNB(alpha=alpha).fit([counts], [0])

    rounding = 2 * np.spacing(float(log_total))
    assert_allclose(model.feature_log_prob_[0], expected, rtol=4e-16, atol=rounding)


@pytest.mark.parametrize("n_columns", range(1, 36))
def test_equal_counts_tie_exactly_wherever_they_lie_in_a_vector(n_columns):
    counts = np.random.default_rng(n_columns).uniform(0, 100, 50)
    model = MultinomialNB().fit(np.outer(counts, np.ones(n_columns)), np.arange(50))
    assert not np.ptp(model.feature_log_prob_, axis=1).any()
