"""Unusual arguments for the drop-ins. Each oddity changes one part of an ordinary case."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass
class Case:
    X: Any
    y: Any
    asked: Any
    classes: Any  # for `partial_fit`
    weights: Any = None
    options: dict = field(default_factory=dict)

    @classmethod
    def drawn(cls, random):
        """As many columns as classes, where scikit-learn accepts the most shapes of alpha."""
        y = random.permutation(60) % 3
        X = random.integers(3, size=(60, 3)) + (y[:, None] == np.arange(3))
        X[:4] = np.arange(4)[:, None]
        return cls(X.astype(float), y, X[random.permutation(60)[:9]].astype(float), np.arange(3))


def with_cell(cell, dtype=float):
    def change(array):
        array = np.array(array, dtype)
        array.flat[4] = cell
        return array

    return change


def named(X):
    return pd.DataFrame(X).rename(columns=lambda number: f"x{number}")


ARRAYS = {
    "nan": with_cell(np.nan),
    "infinity": with_cell(np.inf),
    "minus infinity": with_cell(-np.inf),
    "negative": with_cell(-2),
    "slightly negative": with_cell(-0.25),
    "negative integer": with_cell(-2, int),
    "large": with_cell(50),
    "huge": with_cell(1e152),
    "fractions": lambda X: X * 0.7,
    "None": with_cell(None, object),
    "a word": with_cell("word", object),
    "objects": lambda X: X.astype(object),
    "strings": lambda X: X.astype(int).astype(str),
    "booleans": lambda X: X > 1,
    "complex": lambda X: X.astype(complex),
    "dates": lambda X: X.astype(int).astype("M8[D]"),
    "unsigned": lambda X: X.astype(np.uint64),
    "lists": lambda X: X.tolist(),
    "ragged": lambda X: [*X[1:].tolist(), [1]],
    "np.matrix": np.asmatrix,
    "masked": lambda X: np.ma.masked_equal(X, 1),
    "frame": named,
    "nullable frame": lambda X: named(X).astype("Int64"),
    "frame with a gap": lambda X: named(with_cell(np.nan)(X)).astype("Int64"),
    "frame of mixed names": lambda X: pd.DataFrame(X, columns=["a", 1, 2]),
    "sparse": sparse.csr_array,
    "sparse with nan": lambda X: sparse.csr_array(with_cell(np.nan)(X)),
    "sparse and negative": lambda X: sparse.csc_array(with_cell(-2)(X)),
    "one dimension": lambda X: X[:, 0],
    "three dimensions": lambda X: X[:, :, None],
    "no rows": lambda X: X[:0],
    "no columns": lambda X: X[:, :0],
    "fewer columns": lambda X: X[:, :2],
    "fewer rows": lambda X: X[:-1],
    "nothing": lambda X: None,
}
LABELS = {
    "nan": with_cell(np.nan),
    "infinity": with_cell(np.inf),
    "continuous": lambda y: y + 0.5,
    "whole floats": lambda y: y.astype(float),
    "booleans": lambda y: y > 0,
    "strings": lambda y: y.astype(str),
    "bytes": lambda y: y.astype(bytes),
    "dates": lambda y: y.astype("M8[D]"),
    "integer objects": lambda y: y.astype(object),
    "mixed types": with_cell("a", object),
    "None": with_cell(None, object),
    "categorical": lambda y: pd.Series(y.astype(str), dtype="category"),
    "nullable": lambda y: pd.Series(y, dtype="Int64"),
    "one class": np.zeros_like,
    "a column": lambda y: y[:, None],
    "two columns": lambda y: np.eye(3, dtype=int)[y],
    "sparse": lambda y: sparse.csr_array(y[:, None]),
    "a name": lambda y: "y",
    "nothing": lambda y: None,
}
WEIGHTS = {
    "nan": with_cell(np.nan),
    "infinity": with_cell(np.inf),
    "negative": with_cell(-0.5),
    "huge": lambda weights: weights * 1e308,
    "tiny": lambda weights: weights * 1e-12,
    "one zero": with_cell(0),
    "all zero": np.zeros_like,
    "one number": lambda weights: 2.5,
    "booleans": lambda weights: np.arange(len(weights)) % 7 < 6,
    "strings": lambda weights: weights.astype(str),
    "a column": lambda weights: weights[:, None],
    "too few": lambda weights: weights[1:],
}
CLASSES = {
    "reversed": lambda classes: classes[::-1],
    "one more": lambda classes: [*classes, 7],
    "one fewer": lambda classes: classes[1:],
    "one twice": lambda classes: [*classes, 0],
    "floats": lambda classes: classes.astype(float),
    "a set": set,
    "nothing": lambda classes: None,
}
PRIORS = {
    "uneven": [0.2, 0.3, 0.5],
    "with a zero": [0, 0.5, 0.5],
    "unscaled": [1, 2, 3],
    "negative": [-0.5, 0.5, 1],
    "all zero": [0, 0, 0],
    "nan": [np.nan, 0.5, 0.5],
    "too few": [0.5, 0.5],
    "a column": [[0.2], [0.3], [0.5]],
    "a word": "uniform",
}
OPTIONS = {
    "alpha": {
        "zero": 0,
        "negative": -1,
        "nan": np.nan,
        "by column": [0.5, 1, 2],
        "with a negative": [-0.5, 1, 2],
        "with nan": [np.nan, 1, 2],
        "too few": [0.5, 1],
        "by class": [[0.5], [1], [2]],
        "by class and column": np.arange(1, 10).reshape(3, 3),
        "misshapen": np.ones((3, 2)),
        "three dimensions": np.ones((3, 1, 1)),
        "a word": "1",
    },
    "force_alpha": {"off": False, "a word": "warn"},
    "fit_prior": {"off": False, "a number": 0},
    "class_prior": PRIORS,
    "priors": PRIORS,
    "var_smoothing": {"zero": 0, "large": 2.0, "negative": -1},
    "binarize": {"None": None, "high": 1.5, "negative": -1},
    "norm": {"on": True},
    "min_categories": {
        "one number": 6,
        "zero": 0,
        "by column": [9, 0, 5],
        "too few": [5, 5],
        "fractions": [5.5, 5, 5],
        "a table": [[5, 5, 5]],
    },
}


def oddities(parameters):
    """Pairs of the part that is changed and the name of the change."""
    changes = {"X": ARRAYS, "asked": ARRAYS, "y": LABELS, "weights": WEIGHTS, "classes": CLASSES}
    changes |= {name: OPTIONS[name] for name in parameters}
    return [(part, name) for part, own in changes.items() for name in own]


def apply(case, part, name):
    if part in OPTIONS:
        case.options[part] = OPTIONS[part][name]
    elif part == "weights":
        case.weights = WEIGHTS[name](np.ones(60))
    elif part == "classes":
        case.classes = CLASSES[name](case.classes)
    elif part == "y":
        case.y, case.classes = LABELS[name](case.y), LABELS[name](np.tile(case.classes, 2))
        if isinstance(case.classes, np.ndarray | pd.Series) and case.classes.ndim == 1:
            case.classes = pd.unique(case.classes)
    else:
        setattr(case, part, ARRAYS[name](getattr(case, part)))
