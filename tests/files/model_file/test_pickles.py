"""A pickle holds a model file's content, and names nothing that a later release could move."""

import copy
import io
import pickle
from dataclasses import dataclass

import cloudpickle
import joblib
import numpy as np
import pytest
from mixed import MODELS, mixed
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

import tallybayes as tb
from tallybayes import naive_bayes

COUNTS, LABELS = np.random.default_rng(0).integers(4, size=(60, 3)), np.arange(60) % 2


def modules_named_by(pickled):
    named = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(module)
            return super().find_class(module, name)

    Watching(io.BytesIO(pickled)).load()
    return {module for module in named if module.startswith("tallybayes")}


def fitted(name):
    if name in MODELS:
        X, y = mixed()
        return MODELS[name](costs={("ant", "bee"): 3}).fit(X, y), X, y
    return getattr(naive_bayes, name)().fit(COUNTS, LABELS), COUNTS, LABELS


@pytest.mark.parametrize("name", [*MODELS, *naive_bayes.__all__])
def test_a_copy_answers_and_learns_as_the_original_does(name, tmp_path):
    model, X, y = fitted(name)
    unused = pickle.dumps(model)
    expected = model.predict_proba(X)
    assert len(pickle.dumps(model)) == len(unused)  # Estimates stay out.
    assert modules_named_by(unused) == {"tallybayes"}

    joblib.dump(model, tmp_path / "model.joblib")
    copies = [
        pickle.loads(unused),
        pickle.loads(pickle.dumps(model, protocol=2)),
        copy.copy(model),
        copy.deepcopy(model),
        joblib.load(tmp_path / "model.joblib", mmap_mode="r"),
    ]
    for each in copies:
        assert type(each) is type(model) and each.get_params() == model.get_params()
        assert_array_equal(each.predict_proba(X), expected)
        each.partial_fit(X[:20], y[:20])
    assert_array_equal(model.predict_proba(X), expected)
    model.partial_fit(X[:20], y[:20])
    for each in copies:
        assert_array_equal(each.predict_proba(X), model.predict_proba(X))


def test_families_among_the_parameters_name_no_private_module():
    families = [tb.Gaussian(ddof=1), tb.Binned(3), tb.Kernel(), {0: tb.Gaussian(decorrelate=True)}]
    search = GridSearchCV(tb.NaiveBayes(), {"families": families}, cv=2).fit(COUNTS, LABELS)
    assert modules_named_by(pickle.dumps(search)) == {"tallybayes"}
    assert pickle.loads(pickle.dumps(search)).param_grid == {"families": families}


@pytest.mark.parametrize("make", [tb.NaiveBayes, tb.AutoBayes])
def test_a_pickle_keeps_the_users_tokenizer(make):
    model = make(tb.Text(tokenizer=lambda text: text.split("|")))
    model.fit(["a b|c", "a|b c"] * 20, ["x", "y"] * 20)
    for each in (pickle.loads(cloudpickle.dumps(model)), copy.deepcopy(model)):
        assert each.partial_fit(["a|d"], ["y"]).predict(["a b", "b c"]).tolist() == ["x", "y"]


def test_a_pickle_keeps_the_users_subclasses():
    @dataclass(frozen=True, eq=False)
    class Noted(tb.Gaussian):
        note: str = ""

    class Unbiased(tb.Gaussian):
        def __init__(self):
            super().__init__(ddof=1)

    class Model(tb.NaiveBayes):
        pass

    class GaussianNB(naive_bayes.GaussianNB):
        pass

    families = {0: Noted(note="kept"), 1: Unbiased()}
    for model in (Model(families), GaussianNB()):
        model.fit(COUNTS, LABELS).owner = "accounts"
        loaded = pickle.loads(cloudpickle.dumps(model))
        assert type(loaded) is type(model) and loaded.owner == "accounts"
        assert loaded.get_params() == model.get_params()
        assert_array_equal(loaded.predict_proba(COUNTS), model.predict_proba(COUNTS))
    model = Model(families).fit(COUNTS, LABELS)
    assert (copy.deepcopy(model) + model).describe()["weight"] == {0: 60, 1: 60}


def test_a_pickle_of_a_newer_format_asks_for_an_upgrade():
    restore, (version, content) = tb.Gaussian().__reduce__()
    with pytest.raises(tb.TallybayesError, match="Upgrade"):
        restore(version + 1, content)
