"""AutoBayes on six public corpora, against a linear SVM on words and word pairs.

    python benchmarks/text_accuracy.py DATA [accuracy] [noise] [time] [--corpora NAME...]

DATA/text holds NAME.csv.gz, with the columns split, label and text, and peers.csv, with the
peers' accuracies in the columns corpus, peer and accuracy.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from measure import duration, machine, print_header, print_row, race
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from text import fit_and_estimate, read

import tallybayes as tb

CORPORA = ("sms", "reviews", "hotel-zh", "news-zh", "banking", "newsgroups")
PEER = "tfidf-pairs+LinearSVC"


def svm_on_pairs(corpus: str) -> Pipeline:
    """Words and their pairs, present or absent. In Chinese, characters and their pairs."""
    tokens = {"analyzer": "char"} if corpus.endswith("-zh") else {"token_pattern": r"\w+"}
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), binary=True, **tokens)
    return make_pipeline(vectorizer, LinearSVC(random_state=0))


def accuracy(folder: Path, corpora: list[str], rounds: int) -> None:
    recorded = pl.read_csv(folder / "peers.csv").filter(pl.col("peer") == PEER)
    peer = dict(recorded.select("corpus", "accuracy").rows())
    print_header("Test accuracy", "NaiveBayes", "AutoBayes", "its log-loss", PEER)
    table = []
    for name in corpora:
        train, test = read(folder, name)
        naive = tb.NaiveBayes().fit(*train)
        auto = tb.AutoBayes().fit(*train)
        loss = log_loss(test.labels, auto.predict_proba(test.texts))
        table.append([naive.score(*test), auto.score(*test), loss, peer[name]])
        print_row([name, *(f"{figure:.4f}" for figure in table[-1])])
    print_row(["mean", *(f"{figure:.4f}" for figure in np.mean(table, axis=0))])


def noise(folder: Path, corpora: list[str], rounds: int) -> None:
    """With shuffled labels there is nothing to learn but the class shares."""
    print_header("Log-loss, labels shuffled", "AutoBayes", "class shares", "excess")
    for name in corpora:
        random = np.random.default_rng(0)
        splits = read(folder, name)
        train, test = (each._replace(labels=random.permutation(each.labels)) for each in splits)
        ours, shares = (
            log_loss(test.labels, model.fit(*train).predict_proba(test.texts))
            for model in (tb.AutoBayes(), DummyClassifier())
        )
        print_row([name, *(f"{figure:.4f}" for figure in (ours, shares, ours - shares))])


def time(folder: Path, corpora: list[str], rounds: int) -> None:
    print_header("Fit", PEER, "AutoBayes", "on one thread")
    table = []
    for name in corpora:
        train, _ = read(folder, name)
        ours = [partial(fit_and_estimate, tb.AutoBayes(n_jobs=jobs), train) for jobs in (None, 1)]
        table.append(race(partial(svm_on_pairs(name).fit, *train), *ours, rounds=rounds))
        _print_times(name, *table[-1])
    _print_times("all", *np.sum(table, axis=0))


def _print_times(title: str, peer: float, *ours: float) -> None:
    print_row([title, duration(peer), *(f"{duration(own)} ({peer / own:.1f}x)" for own in ours)])


PARTS = {"accuracy": accuracy, "noise": noise, "time": time}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(machine())
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.data / "text", arguments.corpora, arguments.rounds)
