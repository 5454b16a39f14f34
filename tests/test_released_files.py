"""Files that a release wrote, with the answers that it gave. They are never written again."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import tallybayes as tb

FILES = sorted(Path(__file__).parent.glob("fixtures/format-*/*.tb"))


def test_each_kind_of_model_has_a_file():
    assert {path.stem for path in FILES} == {"naive", "spode", "aode", "tan", "auto"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_answers_as_it_did_and_still_learns(path):
    answers = json.loads(path.with_name("answers.json").read_text("utf-8"))
    rows, expected = answers["rows"], answers["models"][path.stem]
    model = tb.load(path)
    assert model.classes_.tolist() == expected["classes"]
    assert model.predict(rows).tolist() == expected["predictions"]
    assert_allclose(model.predict_log_proba(rows), expected["log_probabilities"], atol=1e-6)

    labels = ["later"] * len(rows)
    assert "later" in model.partial_fit(rows, labels).classes_
    model.forget(rows, labels)
    assert_allclose(model.predict_log_proba(rows), expected["log_probabilities"], atol=1e-6)
