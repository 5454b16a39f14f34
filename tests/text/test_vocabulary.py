"""The vocabulary is exact, whatever the hashes do."""

import numpy as np
import pytest

from tallybayes.text.hashing import hashes_of
from tallybayes.text.spans import Spans
from tallybayes.text.vocabulary import GrowingVocabulary, Vocabulary


def test_growing_numbers_strings_as_a_dict_does():
    random = np.random.default_rng(0)
    growing, known = GrowingVocabulary(), {}
    for size in (0, 1, 3, 500, 20, 20_000, 20_000):
        pairs = random.integers(1, (40, 300), (size, 2)).tolist()
        words = ["é" * (length // 2) + "\0" * (length % 2) + str(tail) for length, tail in pairs]
        expected = [known.setdefault(word, len(known)) for word in words]
        assert growing.number(Spans.of(words)).tolist() == expected
    assert growing.finished().spans.strings() == list(known)


@pytest.mark.parametrize("stem", ["", "sixteen_letters_in_common_"])
def test_words_with_one_hash_stay_apart(stem):
    letters = np.random.default_rng(0).integers(97, 123, (450_000, 8), np.uint8)
    words = [stem + word.decode() for word in np.unique(letters.view("S8")).tolist()]
    hashes = hashes_of(Spans.of(words))
    order = np.argsort(hashes)
    tied = np.flatnonzero(np.diff(hashes[order]) == 0)[0]
    one, other = words[order[tied]], words[order[tied + 1]]

    alone, _ = Vocabulary.of(Spans.of([one]))
    assert alone.find(Spans.of([one, other])).tolist() == [0, 1]
    both, numbers = Vocabulary.of(Spans.of([one, other, one]))
    assert numbers.tolist() == [0, 1, 0]
    assert both.find(Spans.of([other, one, "neither"])).tolist() == [1, 0, 2]
