"""The evidence of pairs and triples, against NumPy's own arrays of that many dimensions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallybayes as tb

SIZES = {"a": 2, "b": 4, "c": 6}


def plain_ratios(levels, labels):
    """p / q for each row and class, straight from the formulas."""
    joint = np.zeros((*levels.max(axis=1) + 1, 2))
    np.add.at(joint, (*levels, labels), 1)
    shares = np.bincount(labels) / len(labels)
    simple = shares * np.ones(joint.shape)
    for axis in range(len(levels)):
        others = tuple(at for at in range(len(levels)) if at != axis)
        simple *= joint.sum(axis=others, keepdims=True) / shares + 2
    simple /= simple.sum(axis=-1, keepdims=True)
    ratios = (joint + 10 * simple) / (joint.sum(axis=-1, keepdims=True) + 10) / simple
    return ratios[tuple(levels)]


@pytest.mark.parametrize("crossed", ["ab", "bc", "abc"])
def test_an_interaction_says_what_naive_bayes_does_not(crossed):
    random = np.random.default_rng(0)
    codes = pd.DataFrame({name: random.integers(size, size=3_000) for name, size in SIZES.items()})
    labels = (codes[list(crossed)].sum(axis=1).to_numpy() + (random.random(3_000) < 0.1)) % 2
    table = codes.map("value {}".format)
    model = tb.AutoBayes().fit(table, labels)
    terms = model.describe()["columns"]
    [name] = (each for each in terms if isinstance(each, tuple) and set(each) == set(crossed))

    logs = terms[name]["weight"] * np.log(plain_ratios(codes[list(name)].to_numpy().T, labels))
    for row, explanation in enumerate(model.explain(table[:100])):
        [found] = (term.evidence for term in explanation.terms if term.name == name)
        assert_allclose(found, logs[row, explanation.decision] - logs[row, explanation.runner_up])
