"""A mixed pandas frame of a million rows: python benchmarks/mixed_table.py DATA [arrow] [objects]

The peer is the quickest that scikit-learn allows: `pandas.factorize` for the strings, and two
models joined by hand.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import duration, machine, print_header, print_row, race
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import tallybayes as tb


class JoinedByHand:
    def fit(self, X, y):
        self.numbers = X.select_dtypes("number").columns
        encoded = {name: pd.factorize(X[name]) for name in X.columns.difference(self.numbers)}
        self.categories = {name: values for name, (_, values) in encoded.items()}
        labels, self.classes = pd.factorize(y, sort=True)
        codes = np.array([codes for codes, _ in encoded.values()]).T
        self.categorical = CategoricalNB().fit(codes, labels)
        self.gaussian = GaussianNB(var_smoothing=0).fit(X[self.numbers].to_numpy(float), labels)
        return self

    def predict_proba(self, X):
        columns = []
        for name, known in self.categories.items():
            codes, values = pd.factorize(X[name])
            columns.append(known.get_indexer(values)[codes])
        joint = self.categorical.predict_joint_log_proba(np.array(columns).T)
        joint += self.gaussian.predict_joint_log_proba(X[self.numbers].to_numpy(float))
        return softmax(joint - self.categorical.class_log_prior_, axis=1)


def compare(title, X, y):
    peer, mine = JoinedByHand().fit(X, y), tb.NaiveBayes().fit(X, y)
    np.testing.assert_allclose(mine.predict_proba(X), peer.predict_proba(X), atol=1e-9)
    first = X[:1]
    fits = race(
        lambda: peer.fit(X, y).predict_proba(first),
        lambda: mine.fit(X, y).predict_proba(first),
        rounds=3,
    )
    scores = race(lambda: peer.predict_proba(X), lambda: mine.predict_proba(X), rounds=3)
    for method, (theirs, ours) in (("fit", fits), ("predict_proba", scores)):
        print_row([title, method, duration(theirs), duration(ours), f"**{theirs / ours:.1f}x**"])


def million_rows(path, as_objects):
    adult = pd.read_csv(path, keep_default_na=False, na_values=[""])
    if as_objects:
        words = dict.fromkeys(adult.select_dtypes(exclude="number").columns, object)
        adult = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=words)
    adult = adult.dropna()
    table = adult.iloc[np.arange(1_000_000) % len(adult)].reset_index(drop=True)
    return table.drop(columns=["fold", "target"]), table["target"]


STORAGES = {"arrow": "Arrow, as in pandas 3", "objects": "objects, as in pandas 2"}

if __name__ == "__main__":
    path = Path(sys.argv[1], "tables", "adult.csv.gz")
    print(machine())
    print_header("Strings held as", "Method", "scikit-learn", "Tallybayes", "Ratio")
    for storage in sys.argv[2:] or STORAGES:
        compare(STORAGES[storage], *million_rows(path, as_objects=storage == "objects"))
