"""The scikit-learn faces of the models."""

import os
from typing import Any

from tallybayes.estimators.automatic import AutoBayes
from tallybayes.estimators.base import Estimator
from tallybayes.estimators.dependence import AODE, SPODE, TAN
from tallybayes.estimators.naive import NaiveBayes
from tallybayes.files import model_file

_ESTIMATORS: dict[str, type[Estimator]] = {
    "naive": NaiveBayes,
    "spode": SPODE,
    "aode": AODE,
    "tan": TAN,
    "auto": AutoBayes,
}


def load(path: str | os.PathLike[str], tokenizer: Any = None) -> Estimator:
    """Read a model that `save` or the command line wrote. The file runs no code.

    So a model trained with `Text(tokenizer=...)` needs that function again as `tokenizer`, or a
    mapping from column to function if it had several.
    """
    model = model_file.load(path, tokenizer)
    estimator = _ESTIMATORS[model.kind]
    return estimator(**estimator._arguments_of(model))._holding(model)
