"""`tallybayes.load`: a model file, as the estimator of its kind."""

import os
from typing import Any

import tallybayes
from tallybayes.estimators.base import Estimator
from tallybayes.files import model_file

_ESTIMATORS = {
    "naive": "NaiveBayes",
    "spode": "SPODE",
    "aode": "AODE",
    "tan": "TAN",
    "auto": "AutoBayes",
    "scorecard": "Scorecard",
}


def load(path: str | os.PathLike[str], tokenizer: Any = None) -> Estimator:
    """Read a model that `save` or the command line wrote. The file runs no code.

    So a model trained with `Text(tokenizer=...)` needs that function again as `tokenizer`, or a
    mapping from column to function if it had several.
    """
    model = model_file.load(path, tokenizer)
    estimator: type[Estimator] = getattr(tallybayes, _ESTIMATORS[model.kind])
    return estimator(**estimator._arguments_of(model))._set_model(model)
