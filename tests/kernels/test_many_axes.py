"""Tables over any number of axes, against NumPy's own arrays of that many dimensions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tallybayes.columns import Labels
from tallybayes.families.estimation.smoothing import Margins, fill_fits, fill_left_out, fill_ratios
from tallybayes.tallies.grid import Grid, as_tables, with_singles

SIZES = np.array([3, 5, 2, 4, 3, 1])
IS_NUMERIC = np.array([False, True, False, True, False])
N_ROWS, N_CLASSES = 150, 3


@pytest.fixture(params=[(1, 3), (3, 0, 1), (0, 1, 2, 3), (4, 3, 2, 1, 0)], ids=str)
def axes(request):
    return request.param


def counted(axes):
    random = np.random.default_rng(0)
    levels = random.integers(SIZES[:, None], size=(len(SIZES), N_ROWS), dtype=np.int32)
    labels = Labels(random.integers(N_CLASSES, size=N_ROWS), (0, 1, 2), np.ones(N_ROWS))
    grid = Grid.of(SIZES, with_singles(5, as_tables(*np.array(axes)[:, None])))
    return grid, levels, labels, grid.tallied(levels, labels)


def plain_counts(axes, levels, classes):
    counts = np.zeros((*SIZES[list(axes)], N_CLASSES))
    np.add.at(counts, (*levels[list(axes)], classes), 1)
    return counts


def plain_ratios(axes, levels, classes, margins, width):
    """p / q, straight from the formulas."""

    def smoothed(counts, position, axis):
        lending = np.eye(SIZES[axis])
        if IS_NUMERIC[axis]:
            gaps = margins.gaps[margins.starts[axis] + 2 : margins.starts[axis + 1]]
            ranks = np.append(0, np.cumsum(gaps)) / width
            distances = np.abs(ranks[:, None] - ranks)
            lending[1:, 1:] = (1 + distances) * np.exp(-distances)
        return np.moveaxis(np.tensordot(lending, counts, (1, position)), 0, position)

    joint = plain_counts(axes, levels, classes)
    shares = np.bincount(classes) / N_ROWS
    simple = shares * np.ones(joint.shape)
    for position, axis in enumerate(axes):
        joint = smoothed(joint, position, axis)
        alone = smoothed(plain_counts([axis], levels, classes), 0, axis)
        others = [at for at in range(len(axes)) if at != position]
        simple *= np.expand_dims(alone / shares + 2, others)
    simple /= simple.sum(axis=-1, keepdims=True)
    return (joint + 10 * simple) / (joint.sum(axis=-1, keepdims=True) + 10) / simple


def test_counts_and_cells(axes):
    grid, levels, labels, counts = counted(axes)
    expected = plain_counts(axes, levels, labels.codes)
    assert_array_equal(counts[grid.span(5)].reshape(expected.shape), expected)

    cells = np.ravel_multi_index(levels[list(axes)], SIZES[list(axes)])
    levels[axes[-1], 7] = cells[7] = -1
    assert_array_equal(grid.cells(levels)[:, 5], cells)


def test_moving_levels(axes):
    grid, levels, labels, counts = counted(axes)
    moves = [np.arange(size) for size in SIZES[:-1]]
    moves[1] = np.array([0, 2, -1, 1, 2])
    target = Grid.of(np.array([3, 3, 2, 4, 3, 1]), grid.tables)
    levels[1] = moves[1][levels[1]]
    kept = levels[1] >= 0
    expected = plain_counts(axes, levels[:, kept], labels.codes[kept]).take(range(3), axes.index(1))
    assert_array_equal(grid.move(counts, moves, target)[target.span(5)].ravel(), expected.ravel())


def test_smoothed_ratios(axes):
    grid, levels, labels, counts = counted(axes)
    margins, ratios = Margins.of(grid, counts, IS_NUMERIC), np.empty_like(counts)
    fill_ratios(margins, grid, counts, np.full(6, 0.2), ratios)
    expected = plain_ratios(axes, levels, labels.codes, margins, 0.2)
    assert_allclose(ratios[grid.span(5)].ravel(), expected.ravel())


def test_leaving_each_row_out(axes):
    grid, levels, labels, counts = counted(axes)
    margins, classes = Margins.of(grid, counts, IS_NUMERIC), labels.codes
    arguments = margins, grid.part(slice(5, 6)), counts, np.full(1, 0.2)
    odds, fits = np.empty((1, N_CLASSES - 1, N_ROWS), np.float32), np.empty((1, 2))
    fill_left_out(*arguments, levels, classes, np.ones(N_ROWS), odds)
    fill_fits(*arguments, counts, np.ones(N_CLASSES), fits)

    gain = 0.0
    for row, own in enumerate(classes):
        rest = np.arange(N_ROWS) != row
        ratios = plain_ratios(axes, levels[:, rest], classes[rest], margins, 0.2)
        ratios = ratios[tuple(levels[list(axes), row])]
        assert_allclose(odds[0, :, row], np.delete(ratios, own) / ratios[own], rtol=1e-5)
        gain += np.log(ratios[own])
    assert_allclose(fits[0, 0], gain)
