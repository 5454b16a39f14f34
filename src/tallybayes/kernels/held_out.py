"""Complement scores of training documents, each as if it had not been learnt."""

import cython
from cython import address
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.tallybayes.kernels.arrays import (
    Float32s2,
    Floats,
    Integers,
    OutFloat32s3,
    Size,
    Uint32s,
)
from cython.cimports.tallybayes.kernels.vectors import prefetch

# Logarithms are looked up by the leading bits of a float32, which gives them to within 0.002.
_DROPPED_BITS = cython.declare(cython.const[cython.int], 15)
DROPPED_BITS = _DROPPED_BITS
_N_ALPHAS = cython.declare(cython.const[Size], 4)
_AHEAD = cython.declare(cython.const[Size], 16)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cell(mass: float) -> Size:
    bounded: cython.float = min(max(mass, 1e-30), 1e30)
    bits = cython.declare(uint32_t)
    memcpy(address(bits), address(bounded), 4)
    return bits >> _DROPPED_BITS


def add_features(
    offsets: Integers,
    numbers: Uint32s,
    learnt: Floats,
    asked: Floats,
    labels: Integers,
    rows: Uint32s,
    classes: Uint32s,
    counts: Floats,
    totals: Floats,
    logarithms: Float32s2,
    scores: OutFloat32s3,
) -> None:
    """Add to `scores`, [bags, classes, 4 alphas], from a table of counts by feature.

    Only the classes that met a feature are visited: the rest share one value, which is left out.
    """
    if len(counts) == 0:
        return
    n_classes, last = scores.shape[1], len(numbers) - 1
    changes = cython.declare(cython.float[4])
    entry: Size
    with cython.nogil:
        for bag in range(len(offsets) - 1):
            for entry in range(offsets[bag], offsets[bag + 1]):
                prefetch(address(rows[numbers[min(entry + 2 * _AHEAD, last)]]))
                coming = numbers[min(entry + _AHEAD, last)]
                prefetch(address(totals[0]) + coming)
                prefetch(address(counts[0]) + rows[coming])
                prefetch(address(counts[0]) + rows[coming] + 8)
                prefetch(address(classes[0]) + rows[coming])

                number = numbers[entry]
                amount: cython.float = asked[entry]
                if amount == 0:
                    continue
                total = totals[number]
                shared = _cell(total - learnt[entry])
                first: Size = rows[number]
                size: Size = rows[number + 1] - first
                for at in range(size):
                    other: Size = at if size == n_classes else classes[first + at]
                    # The complement of the document's own class never held it.
                    own: float = learnt[entry] * (other != labels[bag])
                    cell = _cell(total - own - counts[first + at])
                    for alpha in range(_N_ALPHAS):
                        changes[alpha] = logarithms[shared, alpha] - logarithms[cell, alpha]
                    for alpha in range(_N_ALPHAS):
                        scores[bag, other, alpha] += amount * changes[alpha]
