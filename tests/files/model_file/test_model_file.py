import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tallybayes as tb

RANDOM = np.random.default_rng(0)
Y = np.arange(60) % 3
ROWS = [
    {
        **{name: float(RANDOM.poisson(1 + label)) for name in "abcdefgh"},
        "colour": f"shade {RANDOM.integers(2) + label}",
        "note": " ".join(f"word{n + label}" for n in RANDOM.integers(9, size=6)),
    }
    for label in Y
]
EVERY_FAMILY = {
    **dict(
        zip(
            "abcdef",
            ["bernoulli", "multinomial", "complement", "poisson", "binned", "kernel"],
            strict=True,
        )
    ),
    "g": tb.Gaussian(decorrelate=True),
    "note": "text",
}
MODELS = {
    "naive": lambda: tb.NaiveBayes(EVERY_FAMILY, 0.5, {0: 1, 1: 2, 2: 1}, {(0, 1): 3}),
    "spode": lambda: tb.SPODE(parent="colour"),
    "aode": lambda: tb.AODE(),
    "tan": lambda: tb.TAN(),
    "auto": lambda: tb.AutoBayes(),
}


@pytest.fixture(params=MODELS)
def saved(request, tmp_path):
    model = MODELS[request.param]().fit(ROWS, Y)
    model.save(tmp_path / "model.tb")
    return model, tmp_path / "model.tb"


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_a_loaded_model_is_the_same_and_saves_the_same_bytes(saved):
    model, path = saved
    loaded, before = tb.load(path), path.read_bytes()
    assert type(loaded) is type(model)
    assert_array_equal(loaded.predict_risk(ROWS), model.predict_risk(ROWS))
    loaded.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps([1]), b"PK\x03\x04" * 20])
def test_a_foreign_file_is_named(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(tb.TallybayesError, match="other is not a Tallybayes model"):
        tb.load(tmp_path / "other")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_members(tmp_path / "new.tb", {"model.json": json.dumps({"tallybayes": 99})})
    with pytest.raises(tb.TallybayesError, match=r"format 99.*Upgrade"):
        tb.load(tmp_path / "new.tb")


def test_a_cut_off_file_is_named(saved):
    _, path = saved
    whole = path.read_bytes()
    for length in np.linspace(1, len(whole) - 1, 25, dtype=int):
        path.write_bytes(whole[:length])
        with pytest.raises(tb.TallybayesError, match="cut off"):
            tb.load(path)


def test_changed_bytes_are_refused_or_harmless(saved):
    model, path = saved
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    for _ in range(60):
        damaged = whole.copy()
        damaged[random.integers(len(whole))] ^= 1 << random.integers(8)
        path.write_bytes(damaged.tobytes())
        try:
            loaded = tb.load(path)
        except tb.TallybayesError:
            continue
        assert_array_equal(loaded.predict_proba(ROWS), model.predict_proba(ROWS))


def spoilt_arrays(array):
    yield array.ravel()[:-1] if array.size else np.ones(3)
    yield array.astype(np.float32)
    yield array.astype(object)
    if array.size and array.dtype.kind == "f":
        yield array * np.nan
    if array.size and array.dtype.kind in "iu" and array.itemsize > 1:
        yield array + 2**30


def test_an_array_that_does_not_fit_is_refused(saved):
    _, path = saved
    members = members_of(path)
    for name in list(members)[1:]:
        for spoilt in spoilt_arrays(np.load(io.BytesIO(members[name]))):
            write_members(path, members | {name: as_npy(spoilt)})
            with pytest.raises(tb.TallybayesError, match="damaged"):
                tb.load(path)


def places_in(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


@pytest.mark.filterwarnings("ignore")
def test_edited_contents_give_a_clear_error_or_probabilities(saved):
    _, path = saved
    members, random = members_of(path), np.random.default_rng(0)
    for _ in range(120):
        contents = json.loads(members["model.json"])
        places = list(places_in(contents))
        (node, key), (other, other_key) = (
            places[at] for at in random.integers(len(places), size=2)
        )
        choices = [None, -1, 10**9, "x", [], json.loads(json.dumps(other[other_key]))]
        node[key] = choices[random.integers(len(choices))]
        write_members(path, members | {"model.json": json.dumps(contents)})
        try:
            probabilities = tb.load(path).predict_proba(ROWS)
        except tb.TallybayesError:
            continue
        assert np.allclose(probabilities.sum(axis=1), 1)


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    model, path = saved
    before = path.read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(tb.TallybayesError, match="No space left"):
        model.partial_fit(ROWS, Y).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_users_subclass_has_no_effect_on_loading(tmp_path):
    model = tb.NaiveBayes().fit(ROWS, Y)
    model.save(tmp_path / "plain.tb")
    released = Path(__file__).parents[2] / "fixtures/format-1/naive.tb"
    before = tb.load(released).get_params()

    class Gaussian(tb.Gaussian):
        def __init__(self):
            super().__init__(ddof=1)

    assert tb.load(released).get_params() == before
    loaded = tb.load(tmp_path / "plain.tb")
    assert type(loaded.families["a"]) is tb.Gaussian
    assert_array_equal(loaded.predict_proba(ROWS), model.predict_proba(ROWS))

    tb.NaiveBayes({"a": Gaussian()}).fit(ROWS, Y).save(tmp_path / "own.tb")
    assert tb.load(tmp_path / "own.tb").families["a"] == tb.Gaussian(ddof=1)


def test_a_subclass_that_format_1_saved_by_its_name_still_loads(tmp_path):
    class OwnGaussian(tb.Gaussian):
        pass

    released = Path(__file__).parents[2] / "fixtures/format-1/naive.tb"
    members = members_of(released)
    contents = members["model.json"].replace(b'"Gaussian"', b'"OwnGaussian"')
    assert contents != members["model.json"]
    write_members(tmp_path / "own.tb", members | {"model.json": contents})
    assert tb.load(tmp_path / "own.tb").describe() == tb.load(released).describe()


def test_a_new_process_loads_each_kind_of_model(saved):
    _, path = saved
    subprocess.run([sys.executable, "-m", "tallybayes", "inspect", path], check=True)


def test_loading_imports_only_what_the_file_needs(tmp_path):
    tb.NaiveBayes().fit([[0], [1], [4], [6]], [0, 0, 1, 1]).save(tmp_path / "model.tb")
    code = "import sys, tallybayes.cli as c; c.main(['inspect', 'model.tb']); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "tallybayes.families.gaussian" in imported
    for unneeded in ("families.text", "families.poisson", "tallybayes.learners", "sklearn"):
        assert unneeded not in imported


def test_the_docs_name_each_record_and_field(saved):
    _, path = saved
    page = (Path(__file__).parents[3] / "docs/file-formats.md").read_text("utf-8")
    rows = [line.split("|") for line in page.splitlines() if line.startswith("|")]
    contents = json.loads(members_of(path)["model.json"])
    for node, key in places_in(contents):
        if key == "record":
            described = " ".join(row[2] for row in rows if f"`{node[key]}`" in row[1])
            if "those of `text`" in described:
                described += " ".join(row[2] for row in rows if "`text`" in row[1])
            assert [name for name in node["fields"] if f"`{name}`" not in described] == []
