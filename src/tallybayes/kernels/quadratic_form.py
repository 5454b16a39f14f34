"""Scores from a normal density over several columns, made a few rows at a time in the cache."""

from typing import Any

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.math import fabs, isnan, log
from cython.cimports.libc.string import memset
from cython.cimports.tallybayes.kernels.arrays import Floats, Floats2, Size
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import RowReader, cells_of, loops

from tallybayes._limits import MAX_MAGNITUDE

_LIMIT = cython.declare(cython.double, MAX_MAGNITUDE)


@cython.final
@cython.cclass
class FormScorer:
    """Adds the evidence of a `QuadraticForm`, whose docstring has the formula."""

    n_columns: Size
    n_classes: Size
    centre: Floats
    scale: Floats
    regression: Floats2
    clip: float
    softness: float  # 0 for none
    fading: Floats2
    is_shared: cython.bint  # whether the classes have one rotation
    width: Size  # the components of a row: those that are shared, or else each class's in turn
    matrix: ClassArray  # [columns, width]
    mean: ClassArray  # [components, classes] if they are shared, and else [width]
    curvature: ClassArray
    peaks: ClassArray

    def __init__(self, term: Any) -> None:
        self.n_columns, self.n_classes = len(term.columns), len(term.mean)
        self.centre, self.scale = term.centre.copy(), term.scale.copy()
        self.regression, self.clip = term.regression.copy(), term.clip
        self.softness, self.fading = term.softness or 0, term.fading.copy()
        self.mean, self.curvature, _, self.peaks = term.components.parabolas
        self.is_shared = term.rotation.ndim == 2
        if self.is_shared:
            self.matrix = ClassArray(term.rotation)
        else:
            self.matrix, self.mean = map(ClassArray, term.whitened[:2])
        self.width = self.matrix.shape[1]

    def add(self, numbers: Any, weight: float, scores: Any) -> bool:
        """Add the evidence times the weight. Says whether some number is too large to use."""
        reader: RowReader = RowReader(numbers)
        step: Size = min(reader.step, 32)
        size: Size = (step + 1) * self.n_columns + step * (1 + self.width + self.n_classes)
        standardised = cython.cast(cython.p_double, PyMem_Malloc(8 * size))
        if standardised == cython.NULL:
            raise MemoryError
        presence = standardised + (step + 1) * self.n_columns
        components = presence + step
        densities = components + step * self.width
        all_scores = cells_of(scores)
        is_huge: cython.bint = False
        first: Size = 0
        with cython.nogil:
            while first < reader.n_rows:
                n_rows: Size = min(step, reader.n_rows - first)
                rows = reader.read(first, n_rows)
                for at in range(n_rows * self.n_columns):
                    is_huge |= fabs(rows[at]) >= _LIMIT
                for row in range(n_rows):
                    start = row * self.n_columns
                    presence[row] = self._standardise(rows + start, standardised + start)
                self._find_densities(standardised, n_rows, components, densities)
                for row in range(n_rows):
                    factor = weight * presence[row] * presence[row]
                    own = all_scores + (first + row) * self.n_classes
                    self._add_softened(densities + row * self.n_classes, factor, own)
                first += n_rows
        PyMem_Free(standardised)
        return is_huge

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _standardise(self, row: cython.p_const_double, z: cython.p_double) -> float:
        """Write a row's z, using as much room again after it. Returns the root of its trust."""
        n_gaps: Size = 0
        faded: float = 0.0
        for column in range(self.n_columns):
            gap = (row[column] - self.centre[column]) * self.scale[column]
            z[column] = 0 if isnan(gap) else max(-self.clip, min(gap, self.clip))
            n_gaps += isnan(row[column]) != 0
        if n_gaps:
            filled = z + self.n_columns
            for column in range(self.n_columns):
                filled[column] = z[column]
                for given in range(self.n_columns if isnan(row[column]) else 0):
                    filled[column] += z[given] * self.regression[given, column]
                    faded += self.fading[given, column] if isnan(row[given]) else 0
            for column in range(self.n_columns):
                z[column] = filled[column]
        return max(1 - faded, 0.0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_densities(
        self, z: cython.p_double, n_rows: Size, found: cython.p_double, densities: cython.p_double
    ) -> cython.void:
        width, n_classes = self.width, self.n_classes
        mean, peaks = self.mean.cells, self.peaks.cells
        memset(found, 0, 8 * n_rows * width)
        loops.add_product(z, n_rows, self.n_columns, self.matrix.cells, width, found)
        if self.is_shared:
            curvature = self.curvature.cells
            memset(densities, 0, 8 * n_rows * n_classes)
            loops.add_quadratic(found, n_rows, width, mean, curvature, peaks, n_classes, densities)
            return
        n_components: Size = width // n_classes
        for row in range(n_rows):
            for label in range(n_classes):
                squares: float = 0.0
                for at in range(label * n_components, (label + 1) * n_components):
                    gap = found[row * width + at] - mean[at]
                    squares += gap * gap
                densities[row * n_classes + label] = peaks[label] - squares / 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_softened(
        self, densities: cython.p_double, factor: float, scores: cython.p_double
    ) -> cython.void:
        best: float = densities[0]
        for label in range(self.n_classes):
            best = max(best, densities[label])
        for label in range(self.n_classes):
            if not self.softness:
                scores[label] += factor * densities[label]
            elif densities[label] < best:
                distance = (best - densities[label]) / self.softness
                scores[label] -= factor * self.softness * log(1 + distance)
