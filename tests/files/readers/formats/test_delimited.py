"""A CSV file as people save it gives the model of its rows, or a message that names the cause."""

import csv
import random

import pytest
from commands import HEADER, as_csv, assert_same, customers, described, write

ROWS = customers()
CLEAN = as_csv(ROWS)
LINES = CLEAN.splitlines()


def with_numbers(spell, **dialect):
    rows = [[spell(c) if isinstance(c, int | float) else c for c in row] for row in ROWS]
    return as_csv(rows, **dialect)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def with_gaps(marker):
    return as_csv([[marker if cell is None else cell for cell in row] for row in ROWS])


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no final line end": CLEAN.rstrip(),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "bars": as_csv(ROWS, delimiter="|"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "decimal commas": with_numbers(lambda n: str(n).replace(".", ","), delimiter=";"),
    "thousands commas": with_numbers("{:,}".format),
    "thousands points": with_numbers(german, delimiter=";"),
    "thousands spaces": with_numbers(lambda n: german(n).replace(".", "\u202f"), delimiter=";"),
    "currency": with_numbers(lambda n: f"${n:,}" if n >= 0 else f"(${-n:,})"),
    "typographic minus": CLEAN.replace("-", "−"),
    "exponents": with_numbers("{:.8E}".format),
    "sep line": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "title": "Customers, spring 2024\n\n" + CLEAN,
    "padded title": "Customers,,,,\nExported,2024-01-02,,,\n,,,,\n" + CLEAN,
    "group names": "Where,Money,,Other,\n" + CLEAN,
    "empty rows": "\n".join([*LINES[:9], "", ",,,,", "  ", *LINES[9:], ",,,,", "", ""]),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": LINES[0] + "\n" + ",\n".join(LINES[1:]),
    "leading column": "".join(f",{line}\n" for line in LINES),
    "spaces": as_csv(
        [[f" {'' if cell is None else cell} " for cell in row] for row in ROWS],
        [f" {name} " for name in HEADER],
    ),
    "target in capitals": CLEAN.replace("label", "LABEL"),
    **{f"gaps as {marker}": with_gaps(marker) for marker in ("NA", "N/A", "null", "?", "NaN")},
}


@pytest.fixture(scope="module")
def expected():
    return described(ROWS)


@pytest.mark.parametrize("block_bytes", [512, 1 << 20])
@pytest.mark.parametrize("how", SAVED)
def test_same_model_however_saved(shell, monkeypatch, expected, how, block_bytes):
    monkeypatch.setattr("tallybayes.files.readers.streams.BLOCK_BYTES", block_bytes)
    assert_same(shell.train(SAVED[how]), expected)
    assert shell.last.err == "" or "--encoding" in shell.last.err


def test_utf_16_without_a_mark(shell, expected):
    assert_same(shell.train(CLEAN.encode("utf-16-le")), expected)


def test_gbk_is_read_and_the_guess_is_shown(shell):
    rows = customers(cities=["北京", "上海", "广州"])
    assert_same(shell.train(as_csv(rows).encode("gbk")), described(rows))
    assert "as gb18030" in shell.last.err


def test_encoding_that_shows_only_late(shell, small_blocks):
    rows = customers(cities=["Paris", "Rome"]) + customers(10, cities=["Besançon", "Málaga"])
    assert_same(shell.train(as_csv(rows).encode("cp1252")), described(rows))


def test_given_encoding_wins_and_a_wrong_one_is_named(shell):
    rows = customers(cities=["Łódź", "Gdańsk"])
    content = as_csv(rows).encode("iso8859-2")
    assert_same(shell.train(content, "--encoding", "iso8859-2"), described(rows))
    assert "not valid utf-8" in shell.refusal(content, "--encoding", "utf-8")


@pytest.mark.parametrize("seed", range(8))
def test_any_quoted_text_survives_block_boundaries(shell, small_blocks, seed):
    draw = random.Random(seed)
    texts = ["x^" + "".join(draw.choices('a,;"\n é', k=draw.randrange(40))) + "z" for _ in range(9)]
    rows = customers(150, seed, texts)
    ending = draw.choice(["\n", "\r\n"])
    content = as_csv(rows).replace("\n", ending)
    assert_same(shell.train(content, "--family", "city=categorical"), described(rows))


def test_quotation_mark_inside_a_bare_cell_is_text(shell, small_blocks):
    rows = customers(cities=['5" disk', '3" disk', "tape"])
    content = as_csv(rows, quoting=csv.QUOTE_NONE, quotechar=None)
    assert_same(shell.train(content), described(rows))


@pytest.mark.parametrize("later", ["", 'c,"d"\n', 'c,say "d" now\n'])
def test_quotation_mark_that_is_never_closed_is_reported(shell, later):
    message = shell.refusal('label,text\na,b\nb,"open\na,swallowed\n' + later)
    assert "row 2: a quotation mark" in message


@pytest.mark.parametrize("ending", ["\n", ",\n"])
def test_row_with_too_many_cells_is_reported(shell, small_blocks, ending):
    lines = [*LINES[:50], LINES[50] + ",extra", *LINES[51:], ""]
    message = shell.refusal(ending.join(lines))
    assert "row 50:" in message
    assert "the header has 5" in message


def test_short_row_draws_a_warning(shell):
    model = shell.train("label,a,b\nx,1,2\nx,3\ny,5,6\n")
    assert model["columns"]["b"]["mean"] == {"x": 2, "y": 6}
    assert "row 2: only 2 of 3 cells" in shell.last.err


@pytest.mark.parametrize("last", ["Total", "label"])
def test_total_or_second_header_draws_a_warning(shell, last):
    shell.train(f"label,x\na,u\nb,v\n{last},x\n")
    assert f"'{last}' counts as a class" in shell.last.err


def test_unnamed_row_numbers_are_left_out(shell, expected):
    numbered = [f"{number or ''},{line}\n" for number, line in enumerate(LINES)]
    assert_same(shell.train("".join(numbered)), expected)
    assert "column 1 of table.csv has no name" in shell.last.err


def test_notes_as_wide_as_the_table(shell):
    table = "size,label\n1,a\n3,a\n"
    assert shell.train("Exported,today\n\n" + table)["weight"] == {"a": 2}
    assert "no column 'label'" in shell.refusal("Exported,today\n" + table)
    assert shell.train("Exported,today\n" + table, "--header-row", 2)["weight"] == {"a": 2}


def test_a_label_is_not_taken_for_the_header(shell):
    write("t.csv", ",kind,text\n0,ham,hello\n1,spam,buy\n")
    assert "no column 'spam'" in shell.error("train", "t.csv", "--target", "spam", "-o", "m")


def test_other_separator_can_be_given(shell, expected):
    assert_same(shell.train(as_csv(ROWS, delimiter=":"), "--separator", ":"), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"a,label\n", "no rows"),
        (b"label\nx\n", "no column to learn from"),
        (random.Random(0).randbytes(4000), "neither text"),
        (b",".join([b"c"] * 100_001) + b"\n", "the limit is 100,000"),
    ],
    ids=["empty", "header only", "target only", "binary", "too wide"],
)
def test_unusable_file(shell, content, cause):
    assert cause in shell.refusal(content)


@pytest.mark.parametrize("closed", [True, False])
def test_cell_past_the_limit_is_refused(shell, closed):
    content = b'label,text\na,b\nb,"' + b"x" * (65 << 20) + b'"\n' * closed
    assert "row 2, is longer than the limit of 64 MB" in shell.refusal(content)


def test_header_past_the_limit_is_refused(shell):
    content = b"label," + b"x" * (65 << 20) + b"\na,b\n"
    assert "first line of table.csv is longer than the limit" in shell.refusal(content)


def test_unknown_separator_points_to_its_option(shell):
    table = "n\x01label\n1\x01a\n2\x01b\n"
    assert "--separator" in shell.refusal(table)
    assert list(shell.train(table, "--separator", "\x01")["columns"]) == ["n"]
