from math import inf, log

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mixed import MODELS, mixed
from numpy.testing import assert_allclose
from scipy import sparse

import tallybayes as tb

ROWS = [{"shape": shape, "size": size} for shape, size in zip("aabb", (0, 2, 4, 6), strict=True)]
LABELS = ["low", "low", "high", "high"]


def evidence_by_name(explanation):
    return {term.name: term.evidence for term in explanation.terms}


def test_terms_are_log_likelihood_ratios_from_the_strongest_down():
    [explanation] = tb.NaiveBayes().fit(ROWS, LABELS).explain([{"shape": "b", "size": 2}])
    assert (explanation.decision, explanation.runner_up) == ("low", "high")
    assert [term[:2] for term in explanation.terms] == [
        ("(prior)", ""),
        ("size", 2),
        ("shape", "b"),
    ]
    assert_allclose([term.evidence for term in explanation.terms], [0, 4, -log(3)])
    assert str(explanation).splitlines() == [
        "low (94.8%), against high (5.2%)",
        "  column      value  evidence",
        "  (prior)                   0",
        "  size        2         +4.00  ++++++++++++++++++++",
        "  shape       b         -1.10  -----",
        "  (log-odds)            +2.90",
    ]


@pytest.mark.parametrize("kind", MODELS)
def test_every_model_explains_its_own_decisions(kind):
    model = MODELS[kind](costs={("ant", "bee"): 5}).fit(*mixed())
    questions = mixed(40, seed=1)[0].replace({"grey": "mauve"})
    explanations = model.explain(questions)
    assert [each.decision for each in explanations] == model.predict(questions).tolist()
    classes, risks = model.classes_.tolist(), model.predict_risk(questions)
    for each, logs in zip(explanations, model.predict_log_proba(questions), strict=True):
        first, second = classes.index(each.decision), classes.index(each.runner_up)
        assert_allclose(each.risks, np.sort(risks[each.row])[:2])
        assert sum(term.evidence for term in each.terms) == pytest.approx(
            logs[first] - logs[second]
        )
        assert each.log_odds == pytest.approx(logs[first] - logs[second])


def test_missing_and_new_values_are_shown_as_such():
    [explanation] = tb.NaiveBayes().fit(ROWS, LABELS).explain([{"shape": "z", "size": None}])
    assert {term.name: term[1:] for term in explanation.terms[1:]} == {
        "shape": ("z", 0, "never seen"),
        "size": (None, 0, "missing"),
    }
    assert "z (never seen)" in str(explanation)
    assert "(missing)" in str(explanation)


def test_a_long_document_is_summarised():
    known, unknown = (" ".join(f"{letter}{n}" for n in range(40)) for letter in "ku")
    model = tb.NaiveBayes().fit([known, "other words"], ["spam", "ham"])
    [explanation] = model.explain([f"{known} {unknown}"])
    assert len(explanation.terms) == 81
    assert "(25 weaker)" in str(explanation)
    assert "(36 more, never seen)" in str(explanation)


def test_a_value_that_rules_a_class_out_has_infinite_evidence():
    model = tb.NaiveBayes(alpha=0).fit([("a", "p"), ("b", "q")], [0, 1])
    [certain] = model.explain([("a", None)])
    assert (certain.log_odds, evidence_by_name(certain)[0]) == (inf, inf)
    assert "0 (100.0%), against 1 (0.0%)" in str(certain)
    with pytest.warns(tb.TallybayesWarning, match="impossible in every class"):
        [torn] = model.explain([("a", "q")])
    assert [term.evidence for term in torn.terms] == [0, 0, 0]
    assert "impossible in every class" in str(torn)


def test_one_class_has_no_runner_up():
    [explanation] = tb.NaiveBayes().fit([[1], [2]], ["a", "a"]).explain([[5]])
    assert (explanation.runner_up, explanation.log_odds) == (None, 0)
    assert str(explanation).startswith("a (100.0%), the only class")


def test_a_sparse_row_lists_only_its_own_cells():
    counts = sparse.csr_array(([2, 1], ([0, 1], [7, 900_000])), shape=(2, 10**6))
    explanation = tb.NaiveBayes().fit(counts, ["a", "b"]).explain(counts)[1]
    assert [term.name for term in explanation.terms] == ["(prior)", 900_000]


@pytest.mark.parametrize("library", [pd, pl])
def test_the_frame_is_of_the_library_that_was_explained(library):
    model = tb.NaiveBayes().fit(ROWS, LABELS)
    frame = model.explain(library.DataFrame(ROWS))[1:].to_frame()
    assert isinstance(frame, library.DataFrame)
    assert list(frame["row"]) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert list(frame["value"])[:3] == ["", "2", "a"]
    assert_allclose(list(frame["evidence"])[:3], [0, 4, log(3)])


def test_rows_keep_their_order_across_blocks():
    X = np.random.default_rng(0).normal(size=(3000, 40))
    model = tb.NaiveBayes().fit(X, np.arange(3000) % 50)
    explanations = model.explain(X)
    assert [each.row for each in explanations] == list(range(3000))
    assert [each.decision for each in explanations] == model.predict(X).tolist()
    assert repr(explanations).endswith("3,000 rows in all.")


def test_users_text_stays_text():
    rows = [{"<b>": "<script>\x1b[2J"}, {"<b>": "x"}]
    explanations = tb.NaiveBayes().fit(rows, ["<i>", "a\nb"]).explain(rows)
    page = explanations._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<b>", "<script>", "<i>"))
    assert r"<script>\x1b[2J" in str(explanations)
    assert r"a\nb" in str(explanations)


def test_labels_of_mixed_types_go_into_a_frame_as_text():
    frame = tb.NaiveBayes().fit(ROWS, [1, 1, "a", "a"]).explain(ROWS).to_frame()
    assert set(frame["decision"]) == {"1", "a"}
