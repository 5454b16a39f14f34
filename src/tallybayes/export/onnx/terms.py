"""Each kind of term as a tensor of [rows, classes]. What is the same in every class is left out."""

from functools import reduce, singledispatch
from operator import add

import numpy as np

from tallybayes._limits import IMPOSSIBLE
from tallybayes.export.onnx.features import Features
from tallybayes.export.onnx.graph import Tensor
from tallybayes.export.portable import bumps_of, finite, speaking_crosstabs
from tallybayes.kernels.curve import Bumps, Knots
from tallybayes.terms.curve import Curve
from tallybayes.terms.linear import Line, Linear
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.mixture import Mixture
from tallybayes.terms.quadratic import Quadratic
from tallybayes.terms.quadratic_form import QuadraticForm
from tallybayes.terms.term import Term


@singledispatch
def evidence(term: Term, features: Features) -> Tensor | None:
    """Build a term's evidence, or return None if it gives none."""
    raise NotImplementedError(f"{type(term).__name__} has no ONNX")


@evidence.register
def _lookup(term: Lookup, features: Features) -> Tensor | None:
    crosstabs = []
    for crosstab in speaking_crosstabs(term):
        axes, by_level = term.axes_of(crosstab), finite(term.evidence_of(crosstab))
        cell, *others = (features.level(term.axes.specs[at], term.is_conditional) for at in axes)
        for level, size in zip(others, by_level.shape[1:], strict=False):
            cell = cell * size + level
        # A cell below 0 reads the last row, which is silent.
        by_cell = np.pad(by_level.reshape(-1, features.n_classes), ((0, 1), (0, 0)))
        crosstabs.append((cell < 0).choose(-1, cell).reshaped(-1).pick_from(by_cell))
    return reduce(add, crosstabs) if crosstabs else None


@evidence.register
def _mixture(term: Mixture, features: Features) -> Tensor | None:
    members = [each for member in term.members if (each := evidence(member, features))]
    if not members:
        return None
    stacked = features.graph.side_by_side(
        [each.reshaped(0, 1, features.n_classes) for each in members]
    )
    return stacked.log_sum_exp(axis=1).reshaped(0, features.n_classes)


@evidence.register
def _linear(term: Linear, features: Features) -> Tensor:
    numbers = features.numbers(term.columns)
    is_present = numbers.is_present()
    if term.threshold is None:
        counts = is_present.choose(numbers, 0.0)
    else:
        counts = (numbers > float(term.threshold)).as_floats()

    def along(line: Line) -> Tensor:
        slopes = counts @ line.slope.rows
        return slopes + is_present.as_floats() @ line.intercept.rows if line.intercept else slopes

    if not term.zeros:
        return along(term.line)
    zeros = along(term.zeros)
    fewest = zeros.apply("ReduceMin", axes=[1]) if term.is_relative else 0.0
    return (zeros > fewest).choose(IMPOSSIBLE, along(term.line))


@evidence.register
def _quadratic(term: Quadratic, features: Features) -> Tensor:
    return _parabolas(term, features.numbers(term.columns))


def _parabolas(term: Quadratic, numbers: Tensor) -> Tensor:
    """Sum the parabolas class by class, which needs no tensor of classes by columns."""
    mean, curvature, peak, _ = (each.rows for each in term.parabolas)
    is_present, by_class = numbers.is_present(), []
    for label in range(len(term.mean)):
        gaps = is_present.choose(numbers - mean[:, label], 0.0)
        by_class.append((gaps * gaps) @ curvature[:, [label]])
    return numbers.graph.side_by_side(by_class) + is_present.as_floats() @ peak


@evidence.register
def _quadratic_form(term: QuadraticForm, features: Features) -> Tensor | None:
    if not term.mean.size:
        return None
    z = (features.numbers(term.columns) - term.centre) * term.scale
    is_present = z.is_present()
    z = is_present.choose(z, 0.0).apply("Clip", -float(term.clip), float(term.clip))
    z = is_present.choose(z, z @ term.regression)
    if term.rotation.ndim == 2:
        densities = _parabolas(term.components, z @ term.rotation)
    else:
        matrix, means, peaks = term.whitened
        gaps = (z @ matrix - means).reshaped(0, *term.mean.shape)
        densities = (gaps * gaps).sum(axis=2, keep=False) * -0.5 + peaks
    if term.softness is not None:
        softness = float(term.softness)
        densities = ((densities.max(axis=1) - densities) / softness + 1.0).apply("Log") * -softness
    gaps = is_present.as_floats() * -1.0 + 1.0
    present = ((gaps @ term.fading * gaps).sum(axis=1) * -1.0 + 1.0).apply("Max", 0.0)
    return densities * (present * present)


@evidence.register
def _curve(term: Curve, features: Features) -> Tensor | None:
    columns = []
    for name, curve in zip(term.columns, term.curves, strict=True):
        if curve:
            number = features.cell(name)
            by_class = [_log_density(number, *curve, label) for label in range(term.n_classes)]
            columns.append(features.graph.side_by_side(by_class))
    return reduce(add, columns) if columns else None


def _log_density(number: Tensor, bumps: Bumps, knots: Knots, label: int) -> Tensor:
    heights = knots.values[label]
    if not len(heights):
        return _sum_of_bumps(number, number.is_present(), bumps, label)
    steps = (number - knots.origin[label]) / knots.step[label]
    is_inside = steps.apply("GreaterOrEqual", 0.0).apply("And", steps < len(heights) - 1.0)
    steps = is_inside.choose(steps, 0.0)
    knot = steps.as_integers()
    rise = (steps - knot.as_floats()) * knot.pick_from(np.diff(heights))
    is_beyond = number.is_present().apply("Xor", is_inside)
    beyond = _sum_of_bumps(number, is_beyond, bumps, label)
    return is_inside.choose(knot.pick_from(heights) + rise, beyond)


def _sum_of_bumps(number: Tensor, is_wanted: Tensor, bumps: Bumps, label: int) -> Tensor:
    """Sum every bump for the wanted rows, which are picked out first. The others get 0."""
    graph, (centres, widths, tops) = number.graph, bumps_of(bumps, label)
    wanted = number.apply("Compress", is_wanted.reshaped(-1), axis=0)
    # A first row keeps the tensor from being empty, and is what the other rows read.
    gaps = (graph.apply("Concat", centres[None, :1], wanted, axis=0) - centres) / widths
    densities = (gaps * gaps * -0.5 + tops).log_sum_exp(axis=1).reshaped(-1)
    position = is_wanted.as_integers().apply("CumSum", 0)
    return is_wanted.choose(position.pick_from(densities), 0.0)
