"""The vocabulary is exact, whatever the hashes do."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tallybayes as tb


def size_of(model):
    return model.describe()["columns"][0]["vocabulary"]


def test_a_growing_vocabulary_counts_words_as_a_dict_does():
    random = np.random.default_rng(0)
    model, counts = tb.NaiveBayes(tb.Text(tokenizer=str.split)), Counter()
    for size in (0, 1, 3, 500, 20, 20_000, 20_000):
        pairs = random.integers(1, (40, 300), (size, 2)).tolist()
        words = ["é" * (length // 2) + "\0" * (length % 2) + str(tail) for length, tail in pairs]
        counts.update(words)
        assert size_of(model.partial_fit([" ".join(words)], ["only"])) == len(counts)
    expected = (np.array(list(counts.values())) + 1) / (counts.total() + len(counts))
    assert_allclose(model.predict_joint_log_proba(list(counts))[:, 0], np.log(expected))


@pytest.mark.parametrize("stem", ["", "sixteen_letters_in_common_"])
def test_words_with_one_hash_stay_apart(stem):
    """A hash has 32 bits, so some ten pairs collide within a half, and twenty across the two."""
    letters = np.random.default_rng(0).integers(97, 123, (600_000, 8), np.uint8)
    words = [stem + word.decode() for word in set(letters.view("S8").ravel().tolist())]
    learnt, unknown = words[::2], words[1::2]
    model = tb.NaiveBayes("text").fit([" ".join(learnt)], ["only"])
    assert size_of(model) == len(learnt)
    assert model.predict_joint_log_proba([" ".join(unknown)]).tolist() == [[0]]
