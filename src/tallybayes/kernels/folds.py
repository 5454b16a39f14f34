"""Putting rows into folds."""

import cython
from cython.cimports.tallybayes.kernels.arrays import Floats, Integers, OutIntegers, Size


def draw_cards(
    deck: OutIntegers,
    classes: Integers,
    tops: Integers,
    left: OutIntegers,
    chances: Floats,
    drawn: OutIntegers,
) -> None:
    """Each row takes one of the cards that its class has left (Fisher and Yates).

    Class c's cards are `deck[tops[c] : tops[c] + left[c]]`, and `chances` lie in [0, 1).
    """
    with cython.nogil:
        for row in range(len(classes)):
            label = classes[row]
            card = tops[label] + cython.cast(Size, chances[row] * left[label])
            left[label] -= 1
            drawn[row] = deck[card]
            deck[card] = deck[tops[label] + left[label]]
