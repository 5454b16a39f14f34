"""A made-up table with a column of each kind, and every kind of model."""

import numpy as np
import pandas as pd

import tallybayes as tb

MODELS = {
    "naive": tb.NaiveBayes,
    "spode": lambda **options: tb.SPODE(parent="colour", **options),
    "aode": tb.AODE,
    "tan": tb.TAN,
    "auto": tb.AutoBayes,
}
WORDS = np.array(["good", "bad", "fine", "late", "cheap", "免费", "warm", "cold", "slow", "tea"])


def mixed(n_rows=150, seed=0, classes=("ant", "bee", "cat")):
    random = np.random.default_rng(seed)
    codes = random.integers(len(classes), size=n_rows)
    size = random.normal(codes, 1.0)
    table = pd.DataFrame(
        {
            "size": size,
            "mass": size + random.normal(0, 0.3, n_rows),
            "colour": np.array(["red", "green", "blue", "grey"])[
                random.binomial(3, 1 / (2 + codes))
            ],
            "note": [" ".join(WORDS[(random.zipf(1.3, 7) + code) % len(WORDS)]) for code in codes],
        }
    )
    return table.mask(random.random(table.shape) < 0.05), np.array(classes)[codes]
