"""`tallybayes train`: learn a model, save it, and say what was understood."""

from argparse import Namespace
from contextlib import ExitStack
from typing import TYPE_CHECKING

from tallybayes.cli import UsageError
from tallybayes.cli.shared.options import Parser

if TYPE_CHECKING:
    from tallybayes.engine import Stream
    from tallybayes.engine.cluster import Partitions
    from tallybayes.files.labelled import LabelledFiles
    from tallybayes.files.readers.inputs import Inputs
    from tallybayes.models import Model


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "train",
        "Learn a model from a table, or from a folder with one subfolder of documents per class.",
        "penguins.csv --target species --family year=ignore -o penguins.tb",
        "'sales/*.parquet' --target churned -o churn.tb",
        "reviews/ -o reviews.tb",
        "south.csv --like north.tb -o south.tb",
    )
    parser.add_labelled_data()
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="tally on this Dask cluster")
    parser.add_argument(
        "--like",
        metavar="MODEL",
        help="count the rows under this model's structure and settings, so that the two merge",
    )
    parser.add_training()
    options = parser.parse(arguments)

    from pathlib import Path

    from tallybayes.cli.shared import outputs, saved, summary
    from tallybayes.cli.shared.data import open_inputs
    from tallybayes.files.model_file import save
    from tallybayes.files.readers.streams import is_url

    outputs.check_output(options.output, options.data, is_model=True)
    if options.scheduler:  # Workers have folders of their own to start from.
        options.data = [
            name if name == "-" or is_url(name) else str(Path(name).absolute())
            for name in options.data
        ]
    with open_inputs(options) as inputs, ExitStack() as cluster:
        model, files = _trained(options, inputs, cluster)
    model.check_settings()
    with saved.locked(options.output):
        save(model, options.output)
    rows = sum(each.rows for each in model.history.learnt)
    with outputs.reporting_beside(options.output):
        summary.print_training(model, rows, files.left_out_by(model.plan.names), options.output)
        if model.kind == "naive" and not options.like:
            print("Prefer --model auto if probabilities matter: naive ones are often too sure.")
    return 0


def _trained(
    options: Namespace, inputs: "Inputs", cluster: ExitStack
) -> tuple["Model", "LabelledFiles"]:
    from dataclasses import replace

    from tallybayes.cli.shared import data, saved
    from tallybayes.cli.shared.history import inputs_read
    from tallybayes.cli.shared.training import learner_for, saved_model
    from tallybayes.engine import Stream

    if options.like:
        empty = saved_model(options.like, options).empty_copy()
        files = data.files_for_saved_model(options, inputs, empty)
        source = _source(options, inputs, files, cluster, once=True)
        model = saved.finish(empty.learn(source, options.jobs), empty, files)
        model = replace(model, target=files.roles.target, weight=files.roles.weight)
    else:
        files = data.files_for_new_model(options, inputs)
        learner = learner_for(options, files.families, options.model)
        source = _source(options, inputs, files, cluster, once=not learner.has_structure)
        model = files.finish(files.respell_classes(learner.fit(source)))
    rows = files.rows_by_reader if isinstance(source, Stream) else source.rows_by_partition
    return replace(model, history=model.history.learn(inputs_read(inputs, files, rows))), files


def _source(
    options: Namespace, inputs: "Inputs", files: "LabelledFiles", cluster: ExitStack, once: bool
) -> "Stream | Partitions":
    """Give the rows, with the digest of each file on the way. With `once`, no pipe is kept."""
    from tallybayes.cli.shared.data import stream_of

    if not options.scheduler:
        inputs.digest_while_reading()
        if once:
            inputs.last_pass()
        return stream_of(options, inputs, files)

    from tallybayes.engine.cluster import Partitions, call_each, connected

    if inputs.has_pipe():
        raise UsageError(
            "workers cannot read a pipe or a database. Give files that they all can open."
        )
    cluster.enter_context(connected(options.scheduler))
    inputs.digest_by(call_each)
    return Partitions([each.batches for each in files.by_reader()])
