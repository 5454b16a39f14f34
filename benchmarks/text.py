"""Text from raw strings against scikit-learn: speed and memory.

    python benchmarks/text.py DATA [speed] [bigrams] [memory]

DATA/text holds NAME.csv.gz, with the columns split, label and text.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from measure import allocated, duration, machine, print_header, print_row, race
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import tallybayes as tb


class Split(NamedTuple):
    texts: list[str]
    labels: np.ndarray


def read(folder, name):
    """The training split and the test split."""
    rows = pl.read_csv(folder / f"{name}.csv.gz", infer_schema=False)
    splits = (rows.filter(pl.col("split") == split) for split in ("train", "test"))
    return [Split(split["text"].to_list(), split["label"].to_numpy()) for split in splits]


def fit_and_estimate(model, train):
    """Estimation waits for the first prediction, so one is part of the job."""
    return clone(model).fit(*train).predict_proba(train.texts[:1])


def print_race(title, jobs, rounds):
    peer, one_thread, all_threads = race(*jobs, rounds=rounds)
    ours = [f"{duration(seconds)} ({peer / seconds:.1f}x)" for seconds in (all_threads, one_thread)]
    print_row([title, duration(peer), *ours])


def speed(folder, rounds, ngrams=1):
    train, test = read(folder, "newsgroups")
    peer = make_pipeline(CountVectorizer(ngram_range=(1, ngrams)), MultinomialNB())
    models = [peer, *(tb.NaiveBayes(tb.Text(ngrams=ngrams), n_jobs=jobs) for jobs in (1, None))]
    title = f"newsgroups, ngrams={ngrams}"
    print_header(title, "CountVectorizer + MultinomialNB", "NaiveBayes", "on one thread")
    print_race("fit", [partial(fit_and_estimate, model, train) for model in models], rounds)
    fitted = [model.fit(*train) for model in models]
    print_race(
        "predict_proba", [partial(each.predict_proba, test.texts) for each in fitted], rounds
    )


def memory(folder, rounds):
    """The same documents many times over, so that the vocabulary stays as it is."""
    train, _ = read(folder, "newsgroups")
    model = tb.NaiveBayes(n_jobs=1).fit(*train)
    print_header("Documents", "Text", "Peak memory of fit", "Model")
    for copies in (1, 4, 16, 64):
        texts, labels = train.texts * copies, np.tile(train.labels, copies)
        sizes = (sum(map(len, texts)), *allocated(partial(clone(model).fit, texts, labels)))
        print_row([f"{len(texts):,}", *(f"{size / 1e6:,.0f} MB" for size in sizes)])


PARTS = {
    "speed": speed,
    "bigrams": partial(speed, ngrams=2),
    "memory": memory,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(machine())
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.data / "text", arguments.rounds)
