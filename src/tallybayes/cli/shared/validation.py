"""What `evaluate` and `report` share: from their options to folds and fitted models."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from tallybayes.cli import UsageError
from tallybayes.cli.shared.options import Parser

if TYPE_CHECKING:
    from tallybayes.evaluation import Fitted, Folds
    from tallybayes.files.labelled import LabelledFiles
    from tallybayes.files.readers.inputs import Inputs
    from tallybayes.models import Model


class Validation(NamedTuple):
    name: str  # of the model: its kind, or its file
    files: "LabelledFiles"
    folds: "Folds"
    fitted: "Fitted"


def add_method(parser: Parser, several_models: bool = False) -> None:
    """Add the options that choose what is held out."""
    parser.add_argument(
        "--time",
        metavar="COL",
        help="dates or numbers: train on the past and score the future, period by period",
    )
    group = parser.add_argument_group("method (one of these)").add_mutually_exclusive_group()
    group.add_argument("--folds", type=int, metavar="K", help="folds, or periods (default: 10)")
    group.add_argument("--holdout", type=float, metavar="SHARE", help="hold out once, such as 0.2")
    group.add_argument(
        "--using",
        action="append",
        default=[],
        metavar="MODEL",
        help="score every row with this saved model"
        + ("; repeat it to compare them" if several_models else ""),
    )


def files_read(options: Namespace) -> list[str]:
    return [*options.data, *options.using]


@contextmanager
def open_validations(
    options: Namespace, kinds: Sequence[str], once: bool
) -> Iterator[Iterator[Validation]]:
    """Open the data, and give each saved model, or else each kind of model, in turn.

    With `once`, the caller reads the data of a saved model in one pass.
    """
    from tallybayes.cli.shared.data import open_inputs
    from tallybayes.cli.shared.training import saved_model

    if len(options.using) == 1 and options.group:
        raise UsageError("a saved model is scored on all rows, in no folds. Leave out --group.")
    models = [saved_model(path, options) for path in options.using]
    with open_inputs(options) as inputs:
        yield (
            _of_saved(options, inputs, models, once) if models else _of_new(options, inputs, kinds)
        )


def _of_saved(
    options: Namespace, inputs: "Inputs", models: Sequence["Model"], once: bool
) -> Iterator[Validation]:
    """Each model reads the columns that it learnt. All count a row by the same weight."""
    from tallybayes.cli.shared.data import files_for_saved_model, stream_of
    from tallybayes.evaluation import Fitted, Folds

    options.weight = options.weight or next((each.weight for each in models if each.weight), None)
    options.target = options.target or next((each.target for each in models if each.target), None)
    for path, model in zip(options.using, models, strict=True):
        files = files_for_saved_model(options, inputs, model, learning=False)
        if once and options.time is None and model is models[-1]:
            inputs.last_pass()
        folds = Folds.whole(stream_of(options, inputs, files, model), options.time)
        yield Validation(path, files, folds, Fitted.elsewhere(model, folds))


def _of_new(options: Namespace, inputs: "Inputs", kinds: Sequence[str]) -> Iterator[Validation]:
    """All kinds are fitted to the same folds."""
    from tallybayes.cli.shared.data import files_for_new_model, stream_of
    from tallybayes.cli.shared.training import learner_for
    from tallybayes.evaluation import Folds, fit_folds

    files = files_for_new_model(options, inputs)
    source = stream_of(options, inputs, files)
    asked: Sequence[str | None] = list(dict.fromkeys(kinds)) or [None]
    learners = [learner_for(options, files.families, kind) for kind in asked]
    splitting = options.seed, options.group, options.time
    if options.holdout is None:
        count = 10 if options.folds is None else options.folds
        folds = Folds.k_fold(source, learners, count, *splitting)
    else:
        folds = Folds.hold_out(source, learners, options.holdout, *splitting)
    for learner in learners:
        fitted = fit_folds(learner, folds)
        finished = fitted._replace(model=files.finish(fitted.model))
        yield Validation(learner.kind, files, folds, finished)
