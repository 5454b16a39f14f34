"""`tallybayes predict`: one row of CSV for each row or document."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from tallybayes.cli import UsageError
from tallybayes.cli.output import printable
from tallybayes.cli.shared.options import Parser, positive, probability
from tallybayes.cli.shared.terminal import with_progress

if TYPE_CHECKING:
    import polars as pl

    from tallybayes.files.unlabelled import UnlabelledFiles
    from tallybayes.present.predictions import Predictions

_MOST_REASONS = 1000
_OTHER_FORMATS = (
    *(".parquet", ".feather", ".arrow", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip", ".duckdb", ".sqlite", ".db"),
)


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "predict",
        "Classify each row or document, as CSV: prediction, then p_CLASS for each class.",
        "penguins.tb new.csv --keep island -o predictions.csv",
        "reviews.tb inbox/",
        "claims.tb new.csv --keep id --reasons 3",
        "tickets.tb new.csv --top 3 --min-probability 0.8",
        "churn.tb postgresql://localhost/shop --table customers --keep id --into scored",
    )
    parser.add_model_file()
    parser.add_unlabelled_data()
    destination = parser.add_mutually_exclusive_group().add_argument
    destination("-o", "--output", metavar="OUT", help="(default: standard output)")
    destination("--into", metavar="NEW", help="write a new table into the database that is read")
    parser.add_argument(
        "--replace", action="store_true", help="let --into replace a table of earlier predictions"
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COL",
        help="copy a column to the output; may be repeated",
    )
    parser.add_argument(
        "--top",
        type=positive,
        metavar="K",
        help="write the K likeliest classes and their probabilities, in place of each p_CLASS",
    )
    parser.add_argument(
        "--min-probability",
        type=probability,
        default=0,
        metavar="P",
        help="leave a prediction empty if its probability is below P, such as 0.9",
    )
    parser.add_argument(
        "--reasons",
        type=positive,
        default=0,
        metavar="N",
        help="write the N columns or words that speak most for each prediction",
    )
    parser.add_argument(
        "--toward", metavar="CLASS", help="give the reasons for this class, whatever was decided"
    )
    options = parser.parse(arguments)
    if options.toward is not None and not options.reasons:
        parser.error("--toward says what the reasons are for, so give --reasons too")
    if options.replace and options.into is None:
        parser.error("--replace is for the table of --into, so give that too")
    if (options.output or "").lower().endswith(_OTHER_FORMATS):
        parser.error(f"predict writes plain CSV, so give -o a name in .csv, not {options.output}")
    if options.reasons > _MOST_REASONS:
        parser.error(f"--reasons gives at most {_MOST_REASONS}; 'explain' lists them all")

    from tallybayes.cli.shared.data import unlabelled_files
    from tallybayes.cli.shared.outputs import check_output
    from tallybayes.files.atomic import replacing
    from tallybayes.files.model_file import load
    from tallybayes.files.predictions import write_csv
    from tallybayes.present.predictions import Predictions

    to_file = options.output not in (None, "-")
    if to_file:
        check_output(options.output, [options.model_file, *options.data])
    model = load(options.model_file)
    predictions = Predictions(
        model, options.top, options.min_probability, options.reasons, options.jobs, options.toward
    )
    if options.into is not None:
        with unlabelled_files(options, model, options.keep) as data:
            _write_table(predictions, data, options.into, options.replace)
        return 0
    with (
        unlabelled_files(options, model, options.keep) as data,
        replacing(options.output) if to_file else nullcontext(sys.stdout.buffer) as file,
    ):
        frames = _frames(predictions, data)
        if file.isatty():
            write_csv(frames, file, escape=printable)
        else:
            write_csv(with_progress(frames, data.table.share_read), file)
    return 0


def _write_table(
    predictions: "Predictions", data: "UnlabelledFiles", name: str, replace: bool
) -> None:
    from tallybayes._wording import counted
    from tallybayes.files.databases.reader import DatabaseReader
    from tallybayes.files.databases.writer import write_table

    reader, *others = data.table.readers
    if others or not isinstance(reader, DatabaseReader):
        raise UsageError("--into writes beside the rows that it scores. Give one database as DATA.")
    frames = with_progress(_frames(predictions, data), data.table.share_read)
    rows = write_table(frames, reader, name, predictions.model.classes, replace)
    print(
        printable(f"Wrote {counted(rows, 'row')} to the table {name!r} of {reader.database.name}.")
    )


def _frames(predictions: "Predictions", data: "UnlabelledFiles") -> Iterator["pl.DataFrame"]:
    import polars as pl

    headings = predictions.headings()
    if taken := [name for name in data.kept if name in headings]:
        raise UsageError(
            f"the output has a column {taken[0]!r} of its own. Rename it, to --keep it."
        )
    # The header goes out with the first block, or alone if there is none.
    has_rows = False
    for table, kept in data.blocks():
        has_rows = True
        yield from predictions.frames(table, kept)
    if not has_rows:
        yield pl.DataFrame(schema=[*data.kept, *headings])
