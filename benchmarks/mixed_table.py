"""A mixed pandas frame of a million rows: python benchmarks/mixed_table.py DATA

The peer is what scikit-learn needs for it: an encoder and two models, joined by hand.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import duration, machine, print_header, print_row, race
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder

import tallybayes as tb


class JoinedByHand:
    def fit(self, X, y):
        self.numbers = X.select_dtypes("number").columns
        self.words = X.columns.difference(self.numbers)
        self.encoder = OrdinalEncoder()
        self.categorical = CategoricalNB().fit(self.encoder.fit_transform(X[self.words]), y)
        self.gaussian = GaussianNB(var_smoothing=0).fit(X[self.numbers], y)
        return self

    def predict_proba(self, X):
        joint = self.categorical.predict_joint_log_proba(self.encoder.transform(X[self.words]))
        joint += self.gaussian.predict_joint_log_proba(X[self.numbers])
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


def million_rows(path, **options):
    adult = pd.read_csv(path, keep_default_na=False, na_values=[""], **options).dropna()
    table = adult.iloc[np.arange(1_000_000) % len(adult)].reset_index(drop=True)
    return table.drop(columns=["fold", "target"]), table["target"]


if __name__ == "__main__":
    path = Path(sys.argv[1], "tables", "adult.csv.gz")
    print(machine())
    print_header("Strings held as", "Method", "scikit-learn", "Tallybayes", "Ratio")
    compare("Arrow, as in pandas 3", *million_rows(path))
    words = pd.read_csv(path, nrows=100).select_dtypes(exclude="number").columns
    compare("objects, as in pandas 2", *million_rows(path, dtype=dict.fromkeys(words, object)))
