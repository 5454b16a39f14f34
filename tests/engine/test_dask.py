"""On a real cluster of worker processes, on loopback."""

import os
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tallybayes as tb
from tallybayes.cli import main

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    """Sorted by class, so that partitions see different classes, categories and words."""
    random = np.random.default_rng(0)
    codes = np.sort(random.integers(3, size=1_200))
    words = random.integers(30, size=(len(codes), 8)) + 10 * codes[:, None]
    return pd.DataFrame(
        {
            "size": random.normal(codes),
            "late": np.where(codes == 2, random.normal(size=len(codes)), np.nan),
            "colour": [f"shade {n}" for n in random.integers(3, size=len(codes)) + codes],
            "note": [" ".join(f"word{n}" for n in row) for row in words],
            "kind": np.array(["ant", "bee", "cat"])[codes],
        }
    )


def assert_equals_one_machine(model, table):
    expected = tb.NaiveBayes().fit(table, "kind").predict_joint_log_proba(table)
    assert_allclose(model.predict_joint_log_proba(table), expected, rtol=1e-9)


def test_a_frame_trains_with_labels_given_in_any_way(client, table):
    frame = dd.from_pandas(table, npartitions=5)
    X = frame.drop(columns="kind")
    assert_equals_one_machine(tb.NaiveBayes().fit(frame, "kind"), table)
    for y in (frame["kind"], table["kind"], frame["kind"].repartition(npartitions=2)):
        assert_equals_one_machine(tb.NaiveBayes().fit(X, y), table)


def test_a_shuffle_or_a_merge_between_workers_keeps_each_label_with_its_row(client, table):
    frame = dd.from_pandas(table, npartitions=4)
    colours = dd.from_pandas(table[["colour"]].drop_duplicates(), npartitions=3)
    for moved in (frame.shuffle("colour"), frame.merge(colours, broadcast=False)):
        X = moved.drop(columns="kind")
        assert_equals_one_machine(tb.NaiveBayes().fit(X, moved["kind"]), table)
        with pytest.raises(tb.TallybayesError, match="same shuffle"):
            tb.NaiveBayes().fit(X, table["kind"])


def test_empty_partitions_add_nothing(client, table):
    frame = dd.from_pandas(table, npartitions=6)
    model = tb.NaiveBayes().fit(frame[frame["kind"] != "ant"], "kind")
    assert_equals_one_machine(model, table[table["kind"] != "ant"])


def test_an_array_trains_whatever_its_chunks(client):
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(300, 4)), random.integers(3, size=300), random.random(300)
    lazy = da.from_array(X, (70, 3))
    model = tb.NaiveBayes().fit(lazy, da.from_array(y, 65), da.from_array(weights, 70))
    expected = tb.NaiveBayes().fit(X, y, weights).predict_proba(X)
    assert model.predict_proba(lazy).shape == (300, 3)
    assert_allclose(model.predict_proba(lazy).compute(), expected)


def test_predictions_are_lazy(client, table):
    model, frame = tb.NaiveBayes().fit(table, "kind"), dd.from_pandas(table, npartitions=3)
    labels, probabilities = model.predict(frame), model.predict_proba(frame)
    assert isinstance(labels, da.Array) and isinstance(probabilities, da.Array)
    assert_array_equal(labels.compute(), model.predict(table))
    assert_allclose(probabilities.compute(), model.predict_proba(table))


def test_a_model_with_a_structure_trains(client, table):
    model = tb.TAN().fit(dd.from_pandas(table, npartitions=3), "kind")
    assert_allclose(model.predict_proba(table), tb.TAN().fit(table, "kind").predict_proba(table))


def test_the_command_sends_files_to_the_workers(client, table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number in range(3):
        table[number::3].to_csv(f"part{number}.csv", index=False)
    with Path("part2.csv").open("a") as file:
        file.write("1.5,,shade 1,word1 word2,\n")
    arguments = ["part*.csv", "--target", "kind", "--model", "naive", "-o", "model.tb"]
    assert main(["train", *arguments, "--scheduler", client.scheduler.address]) == 0
    printed = capsys.readouterr()
    assert "1,200 rows" in printed.out and "1 row" in printed.err
    assert_equals_one_machine(tb.load("model.tb"), table)


def test_a_worker_killed_half_way_loses_nothing(client, table, tmp_path):
    marker = tmp_path / "killed"

    def read(start):
        if start == 600 and not marker.exists():
            marker.touch()
            os._exit(1)
        return table[start : start + 100]

    frame = dd.from_map(read, range(0, len(table), 100), meta=table[:0])
    model = tb.NaiveBayes().fit(frame, "kind")
    assert marker.exists()
    assert_equals_one_machine(model, table)


def test_a_lazy_polars_frame_streams(table, tmp_path):
    copies = pd.concat([table] * 100)
    pl.from_pandas(copies).write_parquet(tmp_path / "rows.parquet")
    model = tb.NaiveBayes({"note": "text"}).fit(pl.scan_parquet(tmp_path / "rows.parquet"), "kind")
    assert_equals_one_machine(model, copies)
    with pytest.raises(tb.TallybayesError, match="Did you mean 'kind'"):
        tb.NaiveBayes().fit(pl.scan_parquet(tmp_path / "rows.parquet"), "kinds")
