"""Changing saved models, so that no other command's work is lost."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tallybayes._errors import TallybayesError
from tallybayes._warn import warn
from tallybayes._wording import counted
from tallybayes.cli.output import printable, say
from tallybayes.cli.shared.data import files_among, open_inputs, readers_for_saved_model, stream_of
from tallybayes.cli.shared.history import check_unshared, inputs_read, not_yet_done
from tallybayes.cli.shared.outputs import reporting_beside
from tallybayes.cli.shared.summary import totals
from tallybayes.columns import Batch
from tallybayes.engine import Stream
from tallybayes.files.atomic import descriptor_of
from tallybayes.files.labelled import LabelledFiles
from tallybayes.files.locks import exclusive
from tallybayes.files.model_file import load, save
from tallybayes.files.readers.streams import expand
from tallybayes.models import Model
from tallybayes.models.checking import BatchCheck
from tallybayes.models.review import review_learning
from tallybayes.models.spelling import fold_labels
from tallybayes.schema.letter_case import case_folding, case_twins
from tallybayes.schema.spellings import fold

_SHARDS = "For shards that merge, train them with --like {first}, or all with --model naive."


def change(options: Namespace, forgetting: bool) -> None:
    """Learn or forget DATA in the saved MODEL. The file is replaced only if all goes well."""
    path = options.model_file
    with locked(path), open_inputs(options) as inputs:
        before = load(path)
        readers, roles = readers_for_saved_model(options, inputs, before)
        if not options.again:
            done = before.history.forgotten if forgetting else before.history.learnt
            verb = "forgotten" if forgetting else "learnt"
            readers = not_yet_done(inputs, readers, roles, done, verb)
        if not readers:
            print(f"{printable(path)} is unchanged. To repeat the work, give --again.")
            return
        files = files_among(readers, roles, inputs, before)
        inputs.digest_while_reading()
        inputs.last_pass()
        source = stream_of(options, inputs, files)
        if forgetting:
            model = before.forget(source, options.jobs)
        else:
            model = _learnt_with_check(before, source, options.jobs)
        model = finish(model, before, files)
        record = model.history.forget if forgetting else model.history.learn
        model = replace(model, history=record(inputs_read(inputs, files, files.rows_by_reader)))
        save(model, path)
    rows = counted(sum(files.rows_by_reader), "row")
    verb = "Forgot" if forgetting else "Learnt"
    print(f"{verb} {rows}. {printable(path)} now holds {totals(model)}.")


def _learnt_with_check(model: Model, source: Stream, n_jobs: int | None) -> Model:
    check = BatchCheck(model)

    def batches() -> Iterator[Batch]:
        for batch in source:
            yield batch
            check.see(batch.table)

    learnt = model.learn(Stream(batches), n_jobs)
    check.warn(learnt)
    return learnt


def finish(model: Model, before: Model, files: LabelledFiles) -> Model:
    """Make a model that these files have changed ready to save, and warn of likely mistakes."""
    statistics = model.statistics.with_typed_labels(is_new=False)
    model = replace(model, statistics=statistics, target=model.target or files.roles.target)
    _check_usable(model)
    review_learning(model, before)
    return model


def merge(patterns: Sequence[str], output: str, again: bool) -> None:
    """Save the sum of some saved models. The output may be one of them."""
    first, *others = [path for pattern in patterns for path in expand(pattern)]
    holders: dict[object, str] = {}
    with locked(output):
        model = load(first)
        check_unshared(first, model, holders)
        for path in others:
            other = load(path)
            try:
                total = _added(model, other)
            except TallybayesError as error:
                are_naive = model.kind == other.kind == "naive"
                remedy = "" if are_naive else f" {_SHARDS.format(first=first)}"
                raise TallybayesError(
                    f"cannot merge {first} with {path}. {error}{remedy}"
                ) from None
            if not again:
                check_unshared(path, other, holders)
            if other.settings != model.settings:
                warn(f"{path} has another alpha, prior or costs; keeping those of {first}")
            model = total
        _check_usable(model)
        save(model, output)
    merged = counted(1 + len(others), "model")
    with reporting_beside(output):
        print(f"Merged {merged}. {printable(output)} holds {totals(model)}.")


def _added(model: Model, other: Model) -> Model:
    if model.target and other.target and fold(model.target) != fold(other.target):
        raise TallybayesError(
            f"The target is {model.target!r} in one, and {other.target!r} in the other. "
            "Train both on the same column."
        )
    total = model + other
    statistics = total.statistics.with_typed_labels(is_new=False)
    if not case_twins(model.classes) and not case_twins(other.classes):
        statistics = fold_labels(statistics, case_folding(statistics.classes))
    return replace(total, statistics=statistics, target=model.target or other.target)


def _check_usable(model: Model) -> None:
    """Refuse a model whose prior lacks a new class. One that has forgotten all can still learn."""
    if model.statistics.class_weight.any():
        model.settings.class_prior(model.classes, model.statistics.class_weight)


@contextmanager
def locked(model_file: str) -> Iterator[None]:
    """Be the only command that changes a model. The system frees the lock of a killed one."""
    path = Path(model_file)
    can_be_changing = path.is_file() and descriptor_of(model_file) is None
    if not can_be_changing:
        yield
        return
    with exclusive(path, lambda: say(f"waiting for another command that is changing {model_file}")):
        yield
