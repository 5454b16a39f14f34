"""Which columns of strings are taken for prose."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import tallybayes as tb

COMMENTS = [
    "came late and cold",
    "would order it again",
    "Too salty for me",
    "not what I asked for",
]
PROSE = {
    "comments": COMMENTS,
    "one row": COMMENTS[:1],
    "mostly a placeholder": [*["none"] * 200, *[""] * 50, *[None] * 50, *COMMENTS],
    "headlines": ["Bank Raises Rates For Third Time", "Storm Closes Schools Across The North"],
    "long and repeated": [" ".join(COMMENTS), " ".join(COMMENTS[::-1])] * 20,
    "chinese titles": ["考研报名今起开始", "楼市成交量回落", "国足客场告负"],
    "words with digits": ["mp3 ps5 win11", "w12 w7 w40 w3"],
    "words as numbers": ["57 44 66 56 2 3 3 37 5 41 9", "55 26 58 23 56 31 6 27 6 21"],
    "japanese": ["とても美味しかったです", "配達が遅すぎました"],
    "thai": ["อาหารอร่อยมากและส่งเร็ว", "รอนานเกินไปไม่ประทับใจ"],
    "hindi": ["खाना बहुत अच्छा था", "सेवा बहुत धीमी थी"],
}
CATEGORIES = {
    "words": ["red", "green", "light blue"],
    "answers": ["I fully agree with this", "I do not agree at all", "I am not so sure"] * 5,
    "names": ["Moss, Mr. Owen Harris", "Lund, Mrs. John Bradley (Florence)", "Ana de la Cruz"],
    "chinese names": ["王小明", "欧阳建国", "李华"],
    "chinese occupations": ["护士", "农夫", "建筑工人", "教师"],
    "identifiers": ["3f2a-77bc-90de-aa41", "INV 2024 A17 0001", "STON/O2. 3101282"],
    "addresses": ["12 High Street, Little Stoke", "7 Rue de la Paix"],
    "telephone numbers": ["+33 1 23 45 67 89", "+44 20 7946 0958"],
    "links": ["https://example.com/a/long/path-of-words", "some.one@example.com"],
    "times": ["Mon 3 Jun 10:00 UTC", "Tue 4 Jun 11:30 UTC"],
}


def family_of(cells, frame):
    model = tb.NaiveBayes().fit(frame({"cells": cells}), np.arange(len(cells)) % 2)
    return model.describe()["columns"]["cells"]["family"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("name", [*PROSE, *CATEGORIES])
def test_prose_is_told_from_categories(name, frame):
    expected = "text" if name in PROSE else "categorical"
    assert family_of({**PROSE, **CATEGORIES}[name], frame) == expected


def test_each_text_column_adds_its_own_evidence_beside_numbers():
    table = pl.DataFrame({"title": COMMENTS, "body": COMMENTS[::-1], "price": [0, 2, 4, 6]})

    def log_odds(columns):
        scores = tb.NaiveBayes().fit(table[columns], [0, 0, 1, 1]).predict_log_proba(table[columns])
        return scores[:, 1] - scores[:, 0]

    assert_allclose(log_odds(table.columns), sum(log_odds([name]) for name in table.columns))
