"""Accuracy and log-loss on public tables, with default settings and their given folds.

    python benchmarks/accuracy.py DATA [tables] [more-tables] [--peers]

Each of those folders of DATA holds NAME.csv.gz, with the columns `fold` and `target`. Each fold is
predicted by a model of the other four, and the predictions are pooled. `--peers` fits
scikit-learn's models too.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from measure import print_header, print_row
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tallybayes as tb

SETS = "tables", "more-tables"


class Dataset(NamedTuple):
    features: pd.DataFrame
    labels: np.ndarray
    folds: np.ndarray


def read_tables(folder: Path) -> dict[str, Dataset]:
    """Words become pandas categoricals, which boosting needs, and which every model then gets."""
    tables = {}
    for path in sorted(folder.glob("*.csv.gz")):
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        labels, folds = frame.pop("target").to_numpy(object), frame.pop("fold").to_numpy()
        words = frame.select_dtypes(exclude="number").columns
        features = frame.astype(dict.fromkeys(words, "category"))
        tables[path.name.removesuffix(".csv.gz")] = Dataset(features, labels, folds)
    if not tables:
        raise SystemExit(f"{folder} holds no NAME.csv.gz")
    return tables


def boosting() -> Any:
    # Without the penalty, it diverges on some of the tables with several classes.
    return HistGradientBoostingClassifier(l2_regularization=1.0, random_state=0)


def _one_hot(numbers: Any, classifier: Any) -> Any:
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=words
    )
    return make_pipeline(columns, classifier)


def logistic_regression() -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    return _one_hot(numbers, LogisticRegression(max_iter=2000))


OURS = {name: getattr(tb, name) for name in ("AutoBayes", "TAN", "AODE", "SPODE", "NaiveBayes")}
PEERS = {
    "boosting": boosting,
    "logistic regression": logistic_regression,
    "GaussianNB": lambda: _one_hot(SimpleImputer(strategy="median"), GaussianNB()),
}


def score(make: Callable[[], Any], table: Dataset) -> tuple[float, float]:
    """Held-out accuracy, and log-loss in nats."""
    features, labels, folds = table
    right, given = np.empty(len(labels), bool), np.empty(len(labels))
    for fold in np.unique(folds):
        held = folds == fold
        model = make().fit(features[~held], labels[~held])
        probabilities = model.predict_proba(features[held])
        right[held] = model.classes_[probabilities.argmax(axis=1)] == labels[held]
        given[held] = (probabilities * (labels[held, None] == model.classes_)).sum(axis=1)
    return right.mean(), -np.log(np.maximum(given, 1e-15)).mean()


def excess_on_noise(table: Dataset) -> float:
    """With shuffled labels, AutoBayes's log-loss less that of the class shares alone."""
    shuffled = table._replace(labels=np.random.default_rng(0).permutation(table.labels))
    return score(tb.AutoBayes, shuffled)[1] - score(DummyClassifier, shuffled)[1]


def report(folder: Path, models: dict[str, Callable[[], Any]]) -> None:
    print_header(f"{folder.name}: accuracy / log-loss", *models)
    scores, tables = [], read_tables(folder)
    for name, table in tables.items():
        scores.append([score(make, table) for make in models.values()])
        print_row([name, *(f"{right:.3f} / {loss:.3f}" for right, loss in scores[-1])])
    print_row(["mean", *(f"{right:.4f} / {loss:.4f}" for right, loss in np.mean(scores, axis=0))])
    excess = [excess_on_noise(table) for table in tables.values()]
    print(
        "\nWith shuffled labels, AutoBayes's log-loss passes that of the class shares by "
        f"{np.mean(excess):.4f} on average, and by {max(excess):.4f} at most."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", tb.TallybayesWarning)
    for name in options.sets:
        report(options.data / name, OURS | PEERS if options.peers else OURS)


if __name__ == "__main__":
    main()
