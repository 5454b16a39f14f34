"""`tallybayes predict`: one row of CSV for each row or document."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from tallybayes.cli import UsageError
from tallybayes.cli.options import Parser
from tallybayes.cli.terminal import printable, with_progress

if TYPE_CHECKING:
    import polars as pl

    from tallybayes.cli.data import UnlabelledData
    from tallybayes.models import Model


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "predict",
        "Classify each row or document, as CSV: prediction, then p_CLASS for each class.",
        "penguins.tb new.csv --keep island -o predictions.csv",
        "reviews.tb inbox/",
    )
    parser.add_model_file()
    parser.add_unlabelled_data()
    parser.add_argument("-o", "--output", metavar="OUT", help="(default: standard output)")
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COL",
        help="copy a column to the output; may be repeated",
    )
    options = parser.parse(arguments)

    from tallybayes.cli.data import unlabelled_data
    from tallybayes.cli.saved import check_output
    from tallybayes.files.atomic import replacing
    from tallybayes.files.model_file import load
    from tallybayes.files.predictions import write_csv

    to_file = options.output not in (None, "-")
    if to_file:
        check_output(options.output, [options.model_file, *options.data])
    model = load(options.model_file)
    with (
        unlabelled_data(options, model, options.keep) as data,
        replacing(options.output) if to_file else nullcontext(sys.stdout.buffer) as file,
    ):
        frames = _predictions(model, data, options.jobs)
        if file.isatty():
            write_csv(frames, file, escape=printable)
        else:
            write_csv(with_progress(frames, data.share_read), file)
    return 0


def _predictions(
    model: "Model", data: "UnlabelledData", jobs: int | None
) -> Iterator["pl.DataFrame"]:
    import polars as pl

    labels = pl.Series("prediction", [str(label) for label in model.classes])
    headings = [f"p_{label}" for label in labels]
    for name in {"prediction", *headings} & set(data.kept):
        raise UsageError(f"the output has a column {name!r} of its own. Rename it, to --keep it.")
    # The header goes out with the first block, or alone if there is none.
    has_rows = False
    for table, kept in data.blocks():
        has_rows = True
        # With many classes, a block's probabilities are far larger than the block.
        step = max(1, 2**21 // len(labels))
        for start in range(0, table.n_rows, step):
            rows = slice(start, start + step)
            probabilities = model.probabilities(table.rows(rows), jobs)
            shares = pl.from_numpy(probabilities, headings, orient="row")
            yield pl.DataFrame([*kept[rows], labels.gather(model.decide(probabilities)), *shares])
    if not has_rows:
        yield pl.DataFrame(schema=[*data.kept, "prediction", *headings])
