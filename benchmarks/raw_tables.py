"""AutoBayes's log-loss on tables as a business keeps them: with IDs, dates and repeated customers.

    python benchmarks/raw_tables.py DATA

DATA/dated holds NAME.csv.gz, with the columns `split` and `target`. The test rows are the later
ones. The customers are made up, and those of the test are new.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import print_header, print_row
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss

import tallybayes as tb

MODELS = DummyClassifier, tb.AutoBayes
N_MONTHS = 6


def dated(folder: Path) -> None:
    print_header("Log-loss on later rows", "Class shares", "AutoBayes")
    for path in sorted(folder.glob("*.csv.gz")):
        # The claims are split on the year, so no model could learn its later value.
        table = pd.read_csv(path).drop(columns="Year", errors="ignore")
        labels, is_later = table.pop("target"), table.pop("split") == "test"
        models = [make().fit(table[~is_later], labels[~is_later]) for make in MODELS]
        name = path.name.removesuffix(".csv.gz")
        print_row([name, *(loss(model, table[is_later], labels[is_later]) for model in models)])


def customers(n_customers: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each customer and month. Only the usage changes from month to month."""
    random = np.random.default_rng(seed)
    income, score = random.normal(size=(2, n_customers))
    table = pd.DataFrame(
        {
            "customer": [f"c{seed}-{at}" for at in range(n_customers)],
            "age": random.integers(18, 80, n_customers),
            "income": np.exp(10 + income / 2),
            "score": score,
            "region": random.choice(list("abcdefgh"), n_customers),
        }
    )
    has_left = random.random(n_customers) < expit(0.8 * score - 0.5 * income - 1.4)
    rows = np.repeat(np.arange(n_customers), N_MONTHS)
    return table.iloc[rows].assign(usage=random.normal(score[rows])), has_left[rows]


def repeated_customers() -> None:
    (table, labels), strangers = customers(2_000, seed=0), customers(10_000, seed=1)
    first_months = table.drop(columns="customer")[::N_MONTHS], labels[::N_MONTHS]
    models = {
        "Class shares": DummyClassifier().fit(table, labels),
        "Without groups": tb.AutoBayes().fit(table, labels),
        "With groups": tb.AutoBayes().fit(table, labels, groups="customer"),
        "One row for each": tb.AutoBayes().fit(*first_months),
    }
    print_header("Log-loss on new customers", *models)
    print_row(["2,000 customers", *(loss(model, *strangers) for model in models.values())])


def loss(model: Any, table: pd.DataFrame, labels: Any) -> str:
    return f"{log_loss(labels, model.predict_proba(table)):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore", tb.TallybayesWarning)
    dated(options.data / "dated")
    repeated_customers()


if __name__ == "__main__":
    main()
