"""A block of held-out rows with their results, as it passes from scoring to all that sum it up."""

from typing import NamedTuple

from tallybayes._types import Floats, Integers
from tallybayes.columns import Batch, Labels
from tallybayes.models import Model


class Scored(NamedTuple):
    """The held-out `rows` of a block, and what the models of their `folds` made of them.

    `probabilities` and `decided` go by the classes of the whole model.
    """

    models: dict[int, Model]
    block: Batch
    rows: Integers
    positions: Integers  # of those rows in the whole data
    folds: Integers
    labels: Labels
    probabilities: Floats
    decided: Integers
    training: Floats  # the weight of the block's training rows: those decided wrongly, and all
