"""The scikit-learn faces of the models."""

import os

from tallybayes.estimators.base import Estimator
from tallybayes.estimators.naive import NaiveBayes
from tallybayes.files import model_file

_ESTIMATORS: dict[str, type[Estimator]] = {"naive": NaiveBayes}


def load(path: str | os.PathLike[str]) -> Estimator:
    """Read a model that `save` or the command line wrote. The file runs no code."""
    model = model_file.load(path)
    estimator = _ESTIMATORS[model.kind]
    return estimator(**estimator._arguments_of(model))._holding(model)
