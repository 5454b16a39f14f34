"""The drop-ins answer and fail as scikit-learn does, except where their page says otherwise."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import sklearn
import sklearn.naive_bayes as theirs
from oddities import Case, apply, oddities

import tallybayes.naive_bayes as ours

pytestmark = pytest.mark.filterwarnings("ignore")

PAGE = " ".join((Path(__file__).parents[3] / "docs/scikit-learn.md").read_text("utf-8").split())
ALL = set(ours.__all__)
DISCRETE = ALL - {"GaussianNB"}
OF_NUMBERS = ALL - {"CategoricalNB"}
OF_COUNTS = DISCRETE - {"CategoricalNB"}

# The words of the page, the classes of which they hold, and the oddities that they cover.
LISTED = [
    ("`alpha=0`, and a feature never seen", DISCRETE, "alpha", ["zero"]),
    ("from constant data, single rows or `var_smoothing=0`", ALL, "var_smoothing", ["zero"]),
    ("weights add up to less than 1e-8", {"GaussianNB"}, "weights", ["tiny"]),
    ("an array as `alpha`", {"BernoulliNB"}, "alpha", ["by column", "by class"]),
    ("an array as `alpha`", {"BernoulliNB"}, "alpha", ["by class and column"]),
    ("`binarize=None`, and cells above 1", {"BernoulliNB"}, "binarize", ["None"]),
    ("a label that is not among `classes`", DISCRETE, "classes", ["one fewer"]),
    ("A negative sample weight", ALL, "weights", ["negative"]),
    ("is negative, NaN or all zero", DISCRETE, "class_prior", ["negative", "nan", "all zero"]),
    ("holds NaN, or does not broadcast", OF_COUNTS, "alpha", ["with nan", "three dimensions"]),
    # On ARM it is cast to the largest integer, at which the peer's bincount corrupts the heap.
    ("magnitude 1e150 or more", ALL, "X", ["huge"]),
    ("also at prediction", ALL, "asked", ["huge"]),
    ("weights whose sums overflow", ALL, "weights", ["huge"]),
    ("bytes, or numbers in an array of objects", ALL, "y", ["bytes", "integer objects"]),
    ("Dates as cells", OF_NUMBERS, "X", ["dates"]),
    ("Dates as cells", OF_NUMBERS, "asked", ["dates"]),
    ("may be a column", DISCRETE, "class_prior", ["a column"]),
    ("A missing label", ALL, "y", ["None"]),
]
if sklearn.__version__.startswith("1.7."):
    LISTED.append(("Weights that are all zero", ALL, "weights", ["all zero"]))


class Failure(NamedTuple):
    stage: str
    error: Exception


def outcome(estimator, case, in_parts):
    stage = "learning"
    try:
        model = estimator(**case.options)
        if in_parts:
            model.partial_fit(case.X, case.y, case.classes, case.weights)
            model.partial_fit(case.X, case.y, case.classes, case.weights)
        else:
            model.fit(case.X, case.y, case.weights)
        stage = "predicting"
        scores = model.predict_joint_log_proba(case.asked)
        return model.classes_, scores, model.predict_proba(case.asked)
    except Exception as error:
        return Failure(stage, error)


def outcomes(name, changes, seed, in_parts):
    case = Case.drawn(np.random.default_rng(seed))
    for change in changes:
        apply(case, *change)
    return [outcome(getattr(library, name), case, in_parts) for library in (ours, theirs)]


def is_caught_like(error, other):
    """By every `except` that catches the other, unless it names a class of a private module."""
    public = [kind for kind in type(other).__mro__ if "._" not in kind.__module__]
    return all(isinstance(error, kind) for kind in public)


def agree(mine, peer):
    if isinstance(mine, Failure) or isinstance(peer, Failure):
        both = isinstance(mine, Failure) and isinstance(peer, Failure)
        return both and mine.stage == peer.stage and is_caught_like(mine.error, peer.error)
    if mine[0].dtype.kind != peer[0].dtype.kind or not np.array_equal(mine[0], peer[0]):
        return False
    return np.allclose(mine[1], peer[1], rtol=1e-7) and np.allclose(mine[2], peer[2], atol=1e-9)


def unlisted(name):
    listed = {
        (part, change) for _, names, part, changes in LISTED if name in names for change in changes
    }
    return [each for each in oddities(getattr(ours, name)().get_params()) if each not in listed]


@pytest.mark.parametrize("in_parts", [False, True], ids=["fit", "partial_fit"])
@pytest.mark.parametrize("name", ours.__all__)
def test_each_oddity_gives_the_same_answer_or_error(name, in_parts):
    results = {each: outcomes(name, [each], 0, in_parts) for each in unlisted(name)}
    assert {each: both for each, both in results.items() if not agree(*both)} == {}


@pytest.mark.parametrize("name", ours.__all__)
def test_harmless_oddities_are_harmless_together(name):
    random = np.random.default_rng(0)
    failing = [
        each
        for each in unlisted(name)
        if any(isinstance(outcomes(name, [each], 0, way)[0], Failure) for way in (False, True))
    ]
    harmless = [each for each in unlisted(name) if each not in failing]
    for seed in range(150):
        changes = dict(harmless[at] for at in random.integers(len(harmless), size=4))
        if "y" in changes:
            changes.pop("classes", None)  # Both must fit the number of classes.
            changes.pop("alpha", None)
        mine, peer = outcomes(name, changes.items(), seed, in_parts=seed % 2)
        if not isinstance(peer, Failure) and np.isnan(peer[2]).any():
            assert np.isfinite(mine[2]).all(), changes
        else:
            assert agree(mine, peer), (seed, changes, mine, peer)


@pytest.mark.parametrize(("words", "names", "part", "changes"), LISTED)
def test_a_listed_difference_is_on_the_page_and_gives_no_nan(words, names, part, changes):
    assert words in PAGE
    for name in names:
        for change in set(oddities(getattr(ours, name)().get_params())) & {
            (part, c) for c in changes
        }:
            case = Case.drawn(np.random.default_rng(0))
            apply(case, *change)
            mine = outcome(getattr(ours, name), case, in_parts=True)
            if isinstance(mine, Failure):
                assert isinstance(mine.error, ValueError | TypeError)
            else:
                assert np.allclose(mine[2].sum(axis=1), 1)


def test_the_largest_integer_is_no_category_code():
    with pytest.raises(ValueError, match="codes start at 0, and are below"):
        ours.CategoricalNB().fit([[0], [2**63 - 1]], [0, 1])
