"""Ten-fold cross-validation of Gaussian data, against scikit-learn's `cross_val_predict`.

python benchmarks/cross_validation.py
"""

import numpy as np
from measure import duration, machine, print_header, print_row, race
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import tallybayes as tb

ROWS, COLUMNS, FOLDS = 500_000, 50, 10


def compare(n_classes, rounds):
    random = np.random.default_rng(0)
    y = random.integers(n_classes, size=ROWS)
    X = random.normal(size=(ROWS, COLUMNS)) + random.normal(0, 0.2, (n_classes, COLUMNS))[y]
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    accuracy = {}

    def peer():
        accuracy["peer"] = np.mean(cross_val_predict(GaussianNB(), X, y, cv=splitter) == y)

    def ours(n_jobs):
        accuracy["ours"] = tb.cross_validate(tb.NaiveBayes(n_jobs=n_jobs), X, y, FOLDS).accuracy

    theirs, *own = race(peer, lambda: ours(None), lambda: ours(1), rounds=rounds)
    times = (f"{duration(seconds)} ({theirs / seconds:.0f}x)" for seconds in own)
    print_row([n_classes, duration(theirs), *times, "{peer:.4f}, {ours:.4f}".format(**accuracy)])


if __name__ == "__main__":
    print(f"{ROWS:,} rows, {COLUMNS} columns, {FOLDS} folds. {machine()}")
    print_header("Classes", "scikit-learn", "Tallybayes", "On one thread", "Accuracy of each")
    for n_classes in (2, 10):
        compare(n_classes, rounds=3)
