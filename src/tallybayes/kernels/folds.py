"""Putting rows into folds."""

import cython
from cython.cimports.tallybayes.kernels.arrays import Floats, Integers, OutIntegers, Size


def draw_folds(
    slots: OutIntegers,
    classes: Integers,
    starts: Integers,
    left: OutIntegers,
    chances: Floats,
    drawn: OutIntegers,
) -> None:
    """Each row draws, without replacement, one of its class's slots (Fisher and Yates).

    A slot holds a fold. Class c has `slots[starts[c] : starts[c] + left[c]]`, and `chances` lie in
    [0, 1).
    """
    with cython.nogil:
        for row in range(len(classes)):
            label = classes[row]
            slot = starts[label] + cython.cast(Size, chances[row] * left[label])
            left[label] -= 1
            drawn[row] = slots[slot]
            slots[slot] = slots[starts[label] + left[label]]
