"""Text in AutoBayes, against dense arithmetic that refits for each row."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import log_loss

import tallybayes as tb
from tallybayes.columns import Batch
from tallybayes.engine import Stream
from tallybayes.learners.automatic.text import TextTerms

ALPHAS = [0.003, 0.03, 0.3, 3]


def corpus(n_rows, n_classes, seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(n_rows) % n_classes
    words = (random.zipf(1.2, random.integers(4, 14)) % 900 + label for label in labels)
    return [" ".join(f"w{number}" for number in row) for row in words], labels


def presence(texts):
    return CountVectorizer(ngram_range=(1, 2), binary=True).fit_transform(texts).toarray()


def idf_of(present):
    return np.log((1 + len(present)) / (1 + present.sum(axis=0))) + 1


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-300)


def complement_scores(rows, labels, questions, alpha):
    others = np.array([rows[labels != label].sum(axis=0) for label in np.unique(labels)]) + alpha
    return questions @ np.log(others.sum(axis=1, keepdims=True) / others).T


def centred(scores):
    return scores - scores.mean(axis=-1, keepdims=True)


def terms_of(texts, labels, weights=None, sample=slice(None), **options):
    batch = Batch.of(texts, labels, weights)
    return TextTerms.of(tb.Text(), 0, Stream.of(batch), batch.rows(sample), None, **options)


@pytest.mark.parametrize("n_classes", [2, 11])
def test_held_out_evidence_is_that_of_a_tally_without_the_row(n_classes):
    texts, labels = corpus(66, n_classes, seed=0)
    present, evidence = presence(texts), terms_of(texts, labels).evidence
    rows = unit(present * idf_of(present))
    for at in range(66):
        rest = np.arange(66) != at
        asked = unit(present[at] * present[rest].any(axis=0) * idf_of(present[rest]))
        expected = [complement_scores(rows[rest], labels[rest], asked, each) for each in ALPHAS]
        assert_allclose(centred(evidence[:, at]), centred(np.array(expected)), atol=0.02)


def test_a_sample_is_scored_against_all_rows_and_whole_weights_are_copies():
    texts, labels = corpus(40, 4, seed=0)
    weights = np.random.default_rng(0).integers(1, 4, 40)
    copies = terms_of(np.repeat(texts, weights), np.repeat(labels, weights)).evidence
    sample = np.flatnonzero(labels != 1)
    expected = copies[:, weights.cumsum() - 1][:, sample][:, :, [0, 2, 3]]
    assert_allclose(terms_of(texts, labels, weights, sample).evidence, expected, atol=0.02)


def test_chosen_rows_and_the_scale_of_the_weights_change_no_evidence():
    texts, labels = corpus(40, 4, seed=0)
    rows = np.array([3, 7, 39])
    scaled = terms_of(texts, labels, np.full(40, 1e-4), rows=rows, unit=1e-4)
    assert_allclose(scaled.evidence, terms_of(texts, labels).evidence[:, rows], atol=0.02)


def test_later_rows_change_the_counts_and_a_later_word_has_the_idf_of_one_seen_once():
    texts, labels = corpus(120, 3, seed=0)
    weights = np.array([0.1, 0, 0.7, 2])
    family = terms_of(texts[:50], labels[:50]).family(weights)
    model = tb.NaiveBayes(family, prior="uniform").fit(texts[:50], labels[:50])
    model.partial_fit(texts[50:100], labels[50:100]).forget(texts[:10], labels[:10])

    present = presence(texts)
    idf = np.minimum(idf_of(present[:50]), np.log(51 / 2) + 1)
    known = present[10:100].any(axis=0)
    rows = unit((present * idf)[:, known])
    scores = [complement_scores(rows[10:100], labels[10:100], rows[100:], a) for a in ALPHAS]
    expected = log_softmax(np.tensordot(weights, scores, 1), axis=1)
    assert_allclose(model.predict_log_proba(texts[100:]), expected)


def test_autobayes_is_better_calibrated_than_counts_and_survives_saving(tmp_path):
    train, (texts, labels) = corpus(1500, 3, seed=0), corpus(1500, 3, seed=1)
    train, texts = ([f"{text} {text}" for text in train[0]], train[1]), [f"{t} {t}" for t in texts]
    model = tb.AutoBayes().fit(*train)
    probabilities = model.predict_proba(texts)
    accuracy = (probabilities.argmax(axis=1) == labels).mean()
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)
    naive = tb.NaiveBayes().fit(*train).predict_proba(texts)
    assert log_loss(labels, probabilities) < log_loss(labels, naive)
    model.save(tmp_path / "model.tb")
    assert_allclose(tb.load(tmp_path / "model.tb").predict_proba(texts), probabilities)


def test_shuffled_labels_give_little_more_than_the_class_shares():
    (texts, labels), (questions, answers) = corpus(900, 3, seed=0), corpus(900, 3, seed=1)
    model = tb.AutoBayes().fit(texts, np.random.default_rng(0).permutation(labels))
    assert log_loss(answers, model.predict_proba(questions)) < np.log(3) + 0.05


def test_a_table_with_a_text_column_gets_both_in_one_model():
    def table(seed):
        texts, topics = corpus(1200, 2, seed)
        large = np.random.default_rng(seed + 9).random(1200) < 0.5
        sizes = np.random.default_rng(seed).normal(4 * large)
        return pl.DataFrame({"note": texts, "size": sizes}), 2 * topics + large

    (train, labels), (test, answers) = table(0), table(1)
    both, *alone = (
        tb.AutoBayes().fit(train[columns], labels).score(test[columns], answers)
        for columns in (["note", "size"], ["note"], ["size"])
    )
    assert both > max(alone) + 0.25


def test_autobayes_keeps_a_users_tokenizer(tmp_path):
    texts, labels = ["a+", "a-", "b+", "b-"] * 5, ["up", "down"] * 10
    tb.AutoBayes(tb.Text(tokenizer=list)).fit(texts, labels).save(tmp_path / "model.tb")
    model = tb.load(tmp_path / "model.tb", tokenizer=list)
    assert model.predict(["c+", "c-"]).tolist() == ["up", "down"]


@pytest.mark.parametrize("texts", [["one", "two"], ["", "!"], [None, "word"]])
def test_autobayes_with_nothing_to_go_by(texts):
    assert_allclose(
        tb.AutoBayes().fit(texts, [0, 1]).predict_proba(["new"]), [[0.5, 0.5]], atol=0.2
    )
