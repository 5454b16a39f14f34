"""Kernels read an array of any type and layout, writable or not, and at any instruction level."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import naive_bayes as theirs

import tallybayes as tb
from tallybayes import naive_bayes as ours

COUNTING = ["MultinomialNB", "ComplementNB", "BernoulliNB"]


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    "read-only": read_only,
    "unaligned": unaligned,
    "Fortran": np.asfortranarray,
    "backwards": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda array: array.repeat(2, axis=1)[:, ::2],
    "big-endian": lambda array: array.astype(">f8"),
    "float32": lambda array: array.astype(np.float32),
    "int64": lambda array: array.astype(np.int64),
    "uint8": lambda array: array.astype(np.uint8),
}


def counts(n_rows, n_columns, n_classes):
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % n_classes
    return random.poisson(1 + y[:, None] % 3, (n_rows, n_columns)).astype(float), y


def assert_agrees(name, X, y, given, weights=None):
    expected = getattr(theirs, name)().fit(X, y, weights).predict_proba(X)
    found = getattr(ours, name)().fit(given, read_only(y), weights).predict_proba(given)
    assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["GaussianNB", "CategoricalNB", *COUNTING])
@pytest.mark.parametrize("form", FORMS)
def test_any_type_and_layout(name, form):
    X, y = counts(6_007, 13, 3)
    assert_agrees(name, X, y, FORMS[form](X), read_only(1.0 + y))


@pytest.mark.parametrize("name", ["GaussianNB", "CategoricalNB", "MultinomialNB"])
def test_each_number_of_classes_fills_its_vectors(name):
    for n_classes in [*range(1, 19), 24, 25, 33, 41, 48, 49, 57]:
        X, y = counts(20 * n_classes + 3, 5, n_classes)
        assert_agrees(name, X, y, X)
        if name in COUNTING:
            assert_agrees(name, X, y, sparse.csr_array(X))


@pytest.mark.parametrize("name", COUNTING)
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.bool_])
def test_any_sparse_type(name, index_type, dtype):
    X, y = counts(60, 700, 3)
    X[[0, 7, 59]] = 0
    matrix = sparse.csr_array(X.astype(dtype))
    matrix.data = read_only(matrix.data)
    matrix.indices = read_only(matrix.indices.astype(index_type))
    matrix.indptr = read_only(matrix.indptr.astype(index_type))
    assert_agrees(name, matrix.toarray().astype(float), y, matrix)


@pytest.mark.parametrize("name", COUNTING)
@pytest.mark.parametrize("n_classes", [3, 50])  # The sums of 50 are too large for the cache.
def test_sparse_rows_of_very_different_lengths(name, n_classes):
    X, y = counts(400, 3_000, n_classes)
    lengths = np.random.default_rng(0).choice([0, 0, 0, 1, 2, 40, 500, 3_000], len(X))
    X[np.arange(3_000) >= lengths[:, None]] = 0
    assert_agrees(name, X, y, sparse.csr_array(X), 1.0 + y)


@pytest.mark.parametrize("stray", [-1, 3_000, 2**32 + 1])
@pytest.mark.parametrize("n_classes", [2, 50])
def test_an_index_outside_the_matrix_is_refused(stray, n_classes):
    X, y = counts(150, 3_000, n_classes)
    matrix = sparse.csr_array(X)
    model = tb.NaiveBayes().fit(matrix, y)
    matrix.indices = matrix.indices.astype(np.int64)
    matrix.indices[-1] = stray
    for call in (lambda: model.predict(matrix), lambda: model.fit(matrix, y)):
        with pytest.raises(tb.TallybayesError, match="outside its shape"):
            call()


def train_under(cap, folder):
    (folder / "table.csv").write_text("size,label\n0,a\n2,a\n4,b\n6,b\n")
    command = [
        sys.executable,
        "-m",
        "tallybayes",
        "train",
        "--model",
        "naive",
        "table.csv",
        "--target",
        "label",
    ]
    environment = os.environ | {"TALLYBAYES_INSTRUCTIONS": cap}
    return subprocess.run(
        [*command, "-o", "model.tb"], cwd=folder, env=environment, capture_output=True, text=True
    )


def test_the_environment_caps_the_instruction_level(tmp_path):
    assert "TALLYBAYES_INSTRUCTIONS is 'mmx'" in train_under("mmx", tmp_path).stderr
    train_under("baseline", tmp_path).check_returncode()
    assert tb.load(tmp_path / "model.tb").describe()["columns"]["size"]["mean"] == {"a": 1, "b": 5}
