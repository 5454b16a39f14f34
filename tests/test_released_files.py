"""Files that a release wrote, with the answers that it gave. They are never written again."""

import json
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.naive_bayes
from numpy.testing import assert_allclose

import tallybayes as tb

FIXTURES = Path(__file__).with_name("fixtures")
FILES = sorted([*FIXTURES.glob("format-*/*.tb"), *FIXTURES.glob("format-*/naive.pickle")])


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def content_of(path):
    return zipfile.ZipFile(path).read("model.json").decode()


@pytest.fixture
def latest(tmp_path):
    tb.NaiveBayes().fit([[0.0], [1.0]], [0, 1]).save(tmp_path / "new.tb")
    return json.loads(content_of(tmp_path / "new.tb"))["tallybayes"]


def test_each_format_has_a_file_of_each_kind_of_model(latest):
    for version in range(1, latest + 1):
        kinds = {path.stem for path in FIXTURES.glob(f"format-{version}/*.tb")}
        assert kinds >= {"naive", "spode", "aode", "tan", "auto"}


def test_the_records_of_the_latest_files_are_the_documented_ones(latest):
    page = (FIXTURES.parents[1] / "docs/file-formats.md").read_text("utf-8")
    tables = page.partition("### Records")[2].partition("## Pickles")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", tables))
    contents = " ".join(map(content_of, FIXTURES.glob(f"format-{latest}/*.tb")))
    saved = set(re.findall(r'"record": ?"(\w+)"', contents))
    assert saved == set(re.findall(r"`(\w+)`", first_cells))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_model_answers_as_it_did_and_still_learns(path):
    answers = read_json(path.with_name("answers.json"))
    rows, expected = answers["rows"], answers["models"][path.stem]
    model = tb.load(path) if path.suffix == ".tb" else pickle.loads(path.read_bytes())
    margins = np.full((len(rows), 1), 1e-6)
    if path == FIXTURES / "format-2/auto.tb":
        margins[4] = 0.2  # That row lacks a number, which is now filled from the others.
    assert model.classes_.tolist() == expected["classes"]
    assert model.predict(rows).tolist() == expected["predictions"]
    assert (abs(model.predict_log_proba(rows) - expected["log_probabilities"]) < margins).all()

    doubled = (model + model).describe()["weight"]
    assert doubled == {label: 2 * rows for label, rows in model.describe()["weight"].items()}

    later = expected["classes"][1] if isinstance(model, tb.Scorecard) else "later"
    labels = [expected["classes"][0], *[later] * (len(rows) - 1)]
    assert later in model.partial_fit(rows, labels).classes_
    model.forget(rows, labels)
    assert (abs(model.predict_log_proba(rows) - expected["log_probabilities"]) < margins).all()


@pytest.mark.parametrize(
    "name", ["GaussianNB", "CategoricalNB", "MultinomialNB", "ComplementNB", "BernoulliNB"]
)
@pytest.mark.parametrize("version", [2, 3])
def test_a_released_pickle_of_a_drop_in_agrees_with_scikit_learn(name, version):
    model = pickle.loads((FIXTURES / f"format-{version}/drop-ins.pickle").read_bytes())[name]
    learnt = read_json(FIXTURES / "format-2/drop-ins.json")
    X, y = learnt["X"], learnt["y"]
    peer = getattr(sklearn.naive_bayes, name)(**model.get_params()).fit(X, y)
    assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-9)
    for each in (model, peer):
        each.partial_fit(X[:20], y[:20])
    assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-7)


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_model_finds_drift(path):
    model = tb.load(path) if path.suffix == ".tb" else pickle.loads(path.read_bytes())
    rows = read_json(path.with_name("answers.json"))["rows"]
    assert model.drift(rows).drifted == []
    assert "colour" in model.drift([row | {"colour": None} for row in rows] * 50).drifted


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_model_exports(path, runtimes):
    model = tb.load(path) if path.suffix == ".tb" else pickle.loads(path.read_bytes())
    rows = pd.DataFrame(read_json(path.with_name("answers.json"))["rows"])
    if path.parent.name == "format-2":  # It does not record that its prices had a currency.
        rows["price"] = rows["price"].str.replace(r"[$,]", "", regex=True).astype(float)
    runtimes.check(model, rows, "python")
