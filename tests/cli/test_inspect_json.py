"""`inspect --json`, and the documented way from `describe` to JSON."""

import json
import re
from datetime import date
from pathlib import Path

import pytest
from mixed import MODELS, mixed

import tallybayes as tb


def printed(shell, model):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    model.save("model.tb")
    return json.loads(shell.ok("inspect", "model.tb", "--json").out, parse_constant=refuse)


def by_the_docs(model):
    page = (Path(__file__).parents[2] / "docs/file-formats.md").read_text("utf-8")
    (code,) = re.findall(r"^def with_string_keys.*?(?=^\S)", page, re.DOTALL | re.MULTILINE)
    names = {}
    exec(code, names)
    return json.loads(json.dumps(names["with_string_keys"](model.describe()), default=str))


@pytest.mark.parametrize("kind", MODELS)
def test_the_command_and_the_docs_give_the_same_json(shell, kind):
    model = MODELS[kind]().fit(*mixed())
    shown = printed(shell, model)
    assert shown == by_the_docs(model)
    assert shown["prior"] == model.describe()["prior"]


def test_an_interaction_is_named_by_its_columns(shell):
    rows = [{"a": a, "b": b} for a in "pq" for b in "pq"] * 40
    days = [date(2025, 1, 1 + (row["a"] == row["b"])) for row in rows]
    model = tb.AutoBayes().fit(rows, days)
    shown = printed(shell, model)
    assert shown == by_the_docs(model)
    assert shown["columns"]["a + b"] == model.describe()["columns"]["a", "b"]
    assert shown["prior"] == {"2025-01-01": 0.5, "2025-01-02": 0.5}


def test_no_term_hides_another_of_the_same_spelling(shell):
    rows = [{"a": a, "b": b, "a + b": "same"} for a, b in [(0, 1), (1, 3), (2, 2), (5, 3)]]
    rotated = tb.Gaussian(decorrelate=True)
    model = tb.NaiveBayes({"a": rotated, "b": rotated}).fit(rows, [0, 0, 1, 1])
    families = {name: own["family"] for name, own in printed(shell, model)["columns"].items()}
    assert families["a + b"] == "categorical" and families["a + b (tuple)"] == "gaussian"


def test_an_infinite_weight_is_null(shell):
    model = tb.NaiveBayes("complement", alpha=0).fit([[1, 0], [0, 1]], ["x", "y"])
    assert printed(shell, model)["columns"]["0"]["weight"] == {"x": None, "y": 0}
