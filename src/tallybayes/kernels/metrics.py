"""Sums over predicted rows, from which the metrics follow."""

import sys
from typing import Any

import cython
from cython.cimports.libc.math import log
from cython.cimports.tallybayes.kernels.arrays import Floats, Floats2, Integers, OutFloats2, Size

# So that one impossible row costs 36, not infinity.
_LEAST_PROBABILITY = cython.declare(cython.double, sys.float_info.epsilon)


def add_rows(
    probabilities: Floats2,
    decided: Integers,
    truth: Integers,
    weights: Floats,
    confusion: OutFloats2,
    calibration: OutFloats2,
) -> Any:
    """Add the rows to the confusion matrix, [true, decided], and to the calibration bins.

    Those are [3, bins]: weight, forecasts and outcomes. A true class may lie past those that have
    a probability. Returns the sums of the log-loss, the squared error and the squared weight.
    """
    n_known, n_bins = probabilities.shape[1], calibration.shape[1]
    log_loss: float = 0.0
    squared_error: float = 0.0
    squared_weight: float = 0.0
    with cython.nogil:
        for row in range(len(truth)):
            weight, actual = weights[row], truth[row]
            of_truth: float = probabilities[row, actual] if actual < n_known else 0.0
            squares: float = 1 - 2 * of_truth
            for label in range(n_known):
                squares += probabilities[row, label] * probabilities[row, label]
            log_loss -= weight * log(max(of_truth, _LEAST_PROBABILITY))
            squared_error += weight * squares
            squared_weight += weight * weight
            confusion[actual, decided[row]] += weight

            # Of two classes the second is forecast, and of more the one that was decided.
            forecast: Size = 1 if n_known == 2 else decided[row]
            share = probabilities[row, forecast]
            at: Size = max(0, min(cython.cast(Size, share * n_bins), n_bins - 1))
            calibration[0, at] += weight
            calibration[1, at] += weight * share
            calibration[2, at] += weight * (actual == forecast)
    return log_loss, squared_error, squared_weight
