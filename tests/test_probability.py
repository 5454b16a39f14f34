from fractions import Fraction as F
from itertools import product

import pandas as pd
import pytest

import tallybayes as tb


def boxes(number=F):
    box = tb.Joint("box", {"red": number(F(2, 5)), "blue": number(F(3, 5))})
    low, high = number(F(1, 4)), number(F(3, 4))
    contents = {"red": {"apple": low, "orange": high}, "blue": {"apple": high, "orange": low}}
    return box.times("fruit", contents, given="box")


def test_fractions_give_exact_answers():
    both = boxes()
    assert both.variables == ("box", "fruit")
    assert both["red", "orange"] == F(3, 10)
    assert both.marginal("fruit") == {"apple": F(11, 20), "orange": F(9, 20)}
    assert both.given(fruit="orange") == {"red": F(2, 3), "blue": F(1, 3)}
    assert both.posterior("box", {"fruit": "apple"})["red"] == F(2, 11)
    assert type(both.probability()) is F


def test_floats_agree_to_rounding():
    assert boxes(float).posterior("box", fruit="orange")["red"] == pytest.approx(2 / 3)
    product_of_two = tb.Joint("a", {0: 0.1, 1: 0.9}).times("b", {0: 0.3, 1: 0.7})
    assert product_of_two.is_independent()
    assert not boxes(float).is_independent()


def test_exact_independence_has_no_tolerance():
    tiny = F(1, 10**30)
    shares = [F(1, 4) + tiny, F(1, 4) - tiny, F(1, 4), F(1, 4)]
    assert not tb.Joint(
        ["a", "b"], dict(zip(product("01", "01"), shares, strict=True))
    ).is_independent()


def test_xor_is_independent_in_pairs_only():
    xor = tb.Joint(["a", "b", "c"], {(a, b, a ^ b): F(1, 4) for a in (0, 1) for b in (0, 1)})
    assert xor.is_independent("a", "c")
    assert not xor.is_independent()
    assert not xor.is_independent("a", "b", given="c")
    assert xor[0, 0, 1] == 0
    assert (0, 0, 2) not in xor


def test_two_symptoms_are_independent_given_their_cause():
    symptom = {"ill": {True: F(9, 10), False: F(1, 10)}, "well": {True: F(1, 5), False: F(4, 5)}}
    state = tb.Joint("state", {"ill": F(1, 10), "well": F(9, 10)})
    table = state.times("cough", symptom, given="state").times("fever", symptom, given="state")
    assert table.is_independent("cough", "fever", given="state")
    assert not table.is_independent("cough", "fever")
    assert table.posterior("state", cough=True)["ill"] == F(1, 3)
    assert table.posterior("state", cough=True, fever=True)["ill"] == F(9, 13)


def test_counting_leaves_out_rows_with_gaps():
    frame = pd.DataFrame({"a": ["x", "x", "y", None], "b": [1, 2, 2, 2], "c": [0, 0, 0, 0]})
    counted = tb.Joint.from_counts(frame, ["b", "a"])
    assert counted == {(1, "x"): F(1, 3), (2, "x"): F(1, 3), (2, "y"): F(1, 3)}
    assert tb.Joint.from_counts(frame, "b")[2] == F(3, 4)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: tb.Joint("a", {0: 1, 1: 0}).given(a=1), "a = 1 is impossible"),
        (lambda: boxes().given(fruit="ornage"), "impossible.*Did you mean 'orange'"),
        (lambda: boxes().marginal("fruits"), "Did you mean 'fruit'"),
        (lambda: tb.Joint("a", {0: F(1, 2), 1: F(1, 3)}), "add up to 5/6"),
        (lambda: tb.Joint("a", {0: 2, 1: -1}), "probability of 1 is -1"),
        (lambda: tb.Joint("a", {0: float("nan")}), "probability of 0 is nan"),
        (lambda: tb.Joint(["a", "b"], {0: 1}), "tuple of values"),
        (lambda: boxes().times("c", {"red": {0: 1}}, given="box"), "when box = 'blue'"),
        (lambda: boxes().times("box", {0: 1}), "each once"),
        (lambda: boxes().is_independent("box"), "two variables"),
        (lambda: tb.Joint.from_counts([{"a": None}]), "No row"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(tb.TallybayesError, match=message):
        attempt()
