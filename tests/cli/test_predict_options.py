"""`predict --top`, `--min-probability` and `--reasons`, and `explain --by`."""

import numpy as np
import pytest
from commands import write
from mixed import MODELS, mixed

import tallybayes as tb


def predicted(shell, model, X, *flags):
    model.save("model.tb")
    X.to_csv("new.csv", index=False)
    return shell.ok("predict", "model.tb", "new.csv", *flags).rows()


@pytest.mark.parametrize("k", [1, 3, 22, 99])
def test_the_likeliest_classes_replace_a_column_for_each(shell, k):
    X, y = mixed(classes=[f"class {number}" for number in range(25)])
    model = tb.NaiveBayes().fit(X, y)
    rows = predicted(shell, model, X, "--top", k)
    for row, logs in zip(rows, model.predict_log_proba(X), strict=True):
        prediction, *cells = row.values()
        order = np.argsort(-logs, kind="stable")[:k]
        assert cells[::2] == model.classes_[order].tolist()
        assert list(map(float, cells[1::2])) == pytest.approx(np.exp(logs[order]))
        assert prediction == row["class_1"]


def test_classes_keep_their_order_when_their_probabilities_round_to_zero(shell):
    rows = [{"x": x} for x in (0, 1, 1000, 1001, 2000, 2001)]
    tb.NaiveBayes().fit(rows, list("aabbcc")).save("model.tb")
    [row] = shell.ok("predict", "model.tb", write("new.csv", "x\n2000\n"), "--top", 3).rows()
    assert [row["class_1"], row["class_2"], row["class_3"]] == ["c", "b", "a"]


def test_an_unsure_prediction_is_left_empty(shell):
    X, y = mixed()
    model = tb.NaiveBayes().fit(X, y)
    rows = predicted(shell, model, X, "--min-probability", 0.8)
    expected = np.where(model.predict_proba(X).max(axis=1) >= 0.8, model.predict(X), "")
    assert [row["prediction"] for row in rows] == expected.tolist()
    assert set(expected) == {"", *y}


@pytest.mark.parametrize("costs", [None, {("ant", "bee"): 5}])
@pytest.mark.parametrize("kind", MODELS)
def test_reasons_are_the_strongest_evidence_by_column(shell, kind, costs):
    X, y = mixed()
    X = X.drop(columns="note").round(2)
    model = MODELS[kind](costs=costs).fit(X, y)
    rows = predicted(shell, model, X, "--reasons", 4)
    for row, explanation in zip(rows, model.explain(X, by="column"), strict=True):
        terms = [term for term in explanation.terms[1:] if term.evidence >= 0.005]
        found = [row[f"reason_{rank}"] for rank in (1, 2, 3, 4)]
        assert not any(found[len(terms) :])
        for reason, term in zip(found, terms, strict=False):
            value = f"{term.value + 0:g}" if isinstance(term.value, float) else term.value
            assert reason == f"{term.name} = {value or '(missing)'} ({term.evidence:+.2f})"


def test_the_reasons_of_a_text_are_its_words(shell):
    tb.NaiveBayes().fit(["win win win cash", "see you at noon"], ["spam", "ham"]).save("model.tb")
    write("letter.txt", "Cash, see? Win today")
    [row] = shell.ok("predict", "model.tb", "letter.txt", "--reasons", 3).rows()
    reasons = [row[f"reason_{rank}"] for rank in (1, 2, 3)]
    assert reasons == [f"text = win (+{np.log(4):.2f})", f"text = cash (+{np.log(2):.2f})", ""]


def test_a_reason_stays_text_in_a_spreadsheet(shell):
    tb.NaiveBayes().fit([{"=x": "a"}, {"=x": "b"}], [0, 1]).save("model.tb")
    result = shell.ok("predict", "model.tb", write("new.csv", "=x\na\n"), "--reasons", 1)
    assert result.column("reason_1") == ["'=x = a (+0.69)"]


def test_no_rows_still_give_the_header(shell):
    X, y = mixed()
    predicted(shell, tb.NaiveBayes().fit(X, y), X[:0])
    result = shell.ok("predict", "model.tb", "new.csv", "--top", 1, "--reasons", 1)
    assert result.out == "prediction,class_1,probability_1,reason_1\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--min-probability", 90), "from 0 to 1"),
        (("--min-probability", "nan"), "from 0 to 1"),
        (("--top", 0), "1 or more"),
        (("--reasons", 10**9), "at most 1000"),
    ],
)
def test_unusable_options_are_refused(shell, flags, message):
    assert message in shell.error("predict", "model.tb", "new.csv", *flags)


def test_explaining_by_column_shares_out_an_interaction(shell):
    rows = [{"left": a, "right": b} for a in "xy" for b in "xy"] * 25
    tb.AutoBayes().fit(rows, [row["left"] == row["right"] for row in rows]).save("model.tb")
    write("new.csv", "left,right\nx,y\n")
    by_term, by_column = (
        shell.ok("explain", "model.tb", "new.csv", "--by", by).out for by in ("term", "column")
    )
    assert " & " in by_term
    assert " & " not in by_column
    assert by_term.split()[-1] == by_column.split()[-1]
