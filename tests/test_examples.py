"""Each example is run, and its results are compared with the known ones."""

import runpy
import sys
from fractions import Fraction as F
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run_example(number, *arguments):
        [path] = EXAMPLES.glob(f"{number:02}_*.py")
        monkeypatch.setattr(sys, "argv", [str(path), *arguments])
        return SimpleNamespace(**runpy.run_path(str(path), run_name="__main__"))

    monkeypatch.chdir(tmp_path)
    yield run_example
    plt.close("all")


def test_fruit_boxes(run):
    example = run(1)
    assert example.fruit == {"apple": F(11, 20), "orange": F(9, 20)}
    assert example.given_orange == {"red": F(2, 3), "blue": F(1, 3)}
    assert not example.both.is_independent()
    assert example.alike.is_independent()
    assert example.counted.marginal("x") == {
        x: F(int(sum(example.x == x)), 60) for x in range(1, 10)
    }
    assert Path("joint.png").exists()


def test_clinic(run):
    example = run(2)
    assert example.scores == approx({"cold": 1 / 9, "allergy": 0, "concussion": 0})
    assert example.posterior == {"cold": 1, "allergy": 0, "concussion": 0}
    assert (example.overall, example.mistaken) == (F(1, 6), F(2, 3))
    shares = [288 / 505, 112 / 505, 105 / 505]
    assert [example.smoothed[name] for name in ("cold", "allergy", "concussion")] == approx(shares)
    assert [example.in_chinese[name] for name in ("感冒", "过敏", "脑震荡")] == approx(shares)


def test_estimates(run):
    scores = run(3).scores
    assert [*scores[0], *scores[1]] == approx([1 / 15, 1 / 45, 28 / 459, 5 / 153])


def test_least_risk(run):
    example = run(4)
    assert list(example.decisions.values()) == ["spam", "ham"]
    assert np.ravel(list(example.risks.values())) == approx([0.9, 0.1, 0.9, 2.0])


def test_iris(run):
    example = run(5)
    assert (example.decisions, example.accuracies) == (["setosa", "setosa"], [1, 1])


def test_counts(run):
    example = run(6)
    assert example.third == 3
    # The docstrings change with Python's version, so only the gist is checked.
    complement, multinomial = (
        result.recall["json"] + result.recall["wsgiref"]
        for result in (example.complement, example.multinomial)
    )
    assert complement > multinomial
    assert min(example.complement.accuracy, example.multinomial.accuracy) > 0.7


def test_circles(run):
    example = run(7)
    assert example.ours == approx(example.theirs, abs=1e-12)
    assert example.ours.reshape(141, 141)[70, 70] > 0.99


def test_families(run):
    example = run(8)
    *training, _ = example.training.values()
    *held_out, automatic = example.held_out.values()
    # Measured with scikit-learn on ten other samples.
    assert training == approx([0.125, 0.048, 0.069], abs=0.015)
    assert held_out == approx([0.125, 0.149, 0.084], abs=0.015)
    assert np.argmin(training) == np.argmax(held_out) == 1
    assert automatic <= 0.085


def test_dependence(run):
    example = run(9)
    assert example.accuracy == approx({"Gaussian": 0.80, "rotated": 0.95}, abs=0.015)
    assert example.xor == {"NaiveBayes": 0.5, "SPODE": 1, "AODE": 1, "TAN": 1}


def test_spam_filter(run):
    """One message of the fifty reads like the other class, so it is wrong whenever held out."""
    for name, text in {"ham": "See you at the café, it is near", "spam": "WIN a prize now"}.items():
        Path(name).mkdir()
        for number in range(25):
            Path(name, f"{number}.txt").write_text(text, "cp1252" if number % 5 else "utf-8")
    Path("ham/0.txt").write_text("WIN a prize now")
    example = run(10, ".")
    assert example.words("Go to-the Café!") == ["the", "café"]
    for rates in example.errors.values():
        assert {round(rate, 9) for rate in rates} == {0, 0.1}
        assert np.mean(rates) == approx(1 / 50, abs=0.01)
