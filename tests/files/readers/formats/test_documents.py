"""Folders of documents, and single documents."""

from pathlib import Path

import numpy as np
import pytest
from commands import assert_same, write

import tallybayes as tb

DOCUMENTS = {
    "mail/ham/1.txt": ("Lunch at the café, then the naïve résumé review", "cp1252"),
    "mail/ham/old/2.txt": ("The meeting is moved to Monday", "utf-16"),
    "mail/ham/3.txt": ("", "utf-8"),
    "mail/spam/1.txt": ("免费领取优惠券，点击这里马上注册", "gbk"),
    "mail/spam/2.txt": ("Free prize, claim your déjà vu now", "utf-8-sig"),
}
TEXTS = [text for text, _ in DOCUMENTS.values()]


@pytest.fixture
def reference(shell):
    for name, (text, encoding) in DOCUMENTS.items():
        write(name, text.encode(encoding))
    labels = [name.split("/")[1] for name in DOCUMENTS]
    return tb.NaiveBayes("text").fit([{"text": text} for text in TEXTS], labels)


def test_training_skips_and_counts_what_is_no_document(shell, reference):
    write("mail/ham/.DS_Store", "junk")
    write("mail/.git/config", "junk")
    write("mail/README", "about")
    write("mail/spam/a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    write("mail/spam/b.bin", np.random.default_rng(0).bytes(3000))
    result = shell.ok("train", "--model=naive", "mail", "-o", "model.tb")
    assert_same(tb.load("model.tb").describe(), reference.describe())
    for warning in ("2 hidden files", "2 binary files", "1 file in no class's", "as gb18030"):
        assert warning in result.err


def test_predict_names_each_document(shell, reference):
    shell.ok("train", "--model=naive", "mail", "-o", "model.tb")
    shares = reference.predict_proba([{"text": text} for text in TEXTS])[:, 1]
    for data in (["mail"], list(DOCUMENTS)):
        rows = shell.ok("predict", "model.tb", *data).rows()
        found = {Path(row["file"]).as_posix(): float(row["p_spam"]) for row in rows}
        assert found == pytest.approx(dict(zip(DOCUMENTS, shares, strict=True)))


def test_model_of_a_list_of_strings_takes_documents_tables_and_pipes(shell):
    tb.NaiveBayes().fit(["free prize", "team lunch"], ["spam", "ham"]).save("model.tb")
    table = b"id,Text\n1,a free one\n2,lunch\n"
    for result in (
        shell.ok("predict", "model.tb", write("t.csv", table)),
        shell.ok("predict", "model.tb", "-", stdin=table),
    ):
        assert result.column("prediction") == ["spam", "ham"]
    piped = shell.ok("predict", "model.tb", "-", stdin=b"a free\nprize\n")
    assert (piped.column("file"), piped.column("prediction")) == (["standard input"], ["spam"])


def test_table_of_one_column_keeps_its_commas_and_empty_rows_apart(shell):
    tb.NaiveBayes().fit(["free prize", "team lunch"], ["spam", "ham"]).save("model.tb")
    write("t.csv", 'text\n"free, yes"\n\nlunch; at one\n\n')
    shares = shell.ok("predict", "model.tb", "t.csv").column("p_spam")
    assert list(map(float, shares)) == pytest.approx([2 / 3, 1 / 2, 1 / 3])


def test_update_and_forget_take_folders(shell, reference):
    shell.ok("train", "--model=naive", "mail", "-o", "model.tb")
    write("more/news/1.txt", "The election was close")
    shell.ok("update", "model.tb", "more")
    assert "news: " in shell.ok("inspect", "model.tb").out
    shell.ok("forget", "model.tb", "more")
    assert_same(tb.load("model.tb").describe(), reference.describe())


def test_inspect_lists_telling_words(shell, reference):
    shell.ok("train", "--model=naive", "mail", "-o", "model.tb")
    assert "  ham: the, " in shell.ok("inspect", "model.tb").out


def test_folder_without_subfolders(shell):
    write("flat/a.csv", "x,label\n1,a\n")
    assert f"'{Path('flat/*.csv')}'" in shell.error("train", "flat", "-o", "model.tb")
