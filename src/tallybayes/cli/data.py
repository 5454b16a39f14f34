"""DATA on the command line, opened as rows that a model can learn or classify."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import polars as pl

from tallybayes.cli import UsageError
from tallybayes.cli.terminal import with_progress
from tallybayes.cli.training import family_for
from tallybayes.columns import Batch, Kind, Table
from tallybayes.columns.kinds import Field
from tallybayes.engine import Source, Stream
from tallybayes.engine.threads import one_ahead
from tallybayes.families import as_family
from tallybayes.files.labelled import LabelledFiles, Roles, features_of, no_features
from tallybayes.files.model_columns import columns_for, present_in, required
from tallybayes.files.readers.base import Reader, ReadOptions
from tallybayes.files.readers.formats import documents
from tallybayes.files.readers.inputs import Inputs
from tallybayes.files.unlabelled import UnlabelledFiles
from tallybayes.models import Model
from tallybayes.models.review import review_training
from tallybayes.schema.categories import kind_of_categories
from tallybayes.schema.names import match_names


class LabelledData:
    """Rows with labels, read for a new model or as the columns of a saved one."""

    def __init__(
        self, options: Namespace, inputs: Inputs, model: Model | None, learning: bool
    ) -> None:
        self._inputs, self._jobs = inputs, _jobs(options, inputs)
        self._evaluated = None if learning else model
        self.families: dict[str, Any] = {}  # as given, but for those that are `ignored`
        self.ignored: list[str] = []
        roles = Roles(
            options.target or (model and model.target) or _default_target(inputs),
            options.weight or (model and model.weight) or None,
            options.group,
        )
        if model is None:
            self.files = self._for_new_model(options, roles)
        else:
            self.files = self._for_saved_model(model, roles, learning)

    def source(self, once: bool = False) -> Source:
        """The rows. With `once`, they are promised to be read in one pass, so no pipe is kept."""
        if once:
            self._inputs.last_pass()
        return Stream(self._batches)

    def partitions(self) -> list[Callable[[], Iterator[Batch]]]:
        """For each file, a callable that can be sent to another process to read it there."""
        if self._inputs.has_pipe():
            raise UsageError("workers cannot read a pipe. Give files that they all can open.")
        return [files.batches for files in self.files.by_reader()]

    def finished(self, model: Model) -> Model:
        """A new model of these rows as it is saved, with warnings of what looks like a mistake."""
        roles, plan = self.files.roles, model.plan.without_left_out()
        if not plan.names:
            raise no_features(self.files.table.readers[0], roles.target)
        ledger = replace(model.ledger, plan=plan).with_typed_labels(is_new=True)
        model = replace(model, ledger=ledger, target=roles.target, weight=roles.weight)
        review_training(model)
        return model

    def _for_new_model(self, options: Namespace, roles: Roles) -> LabelledFiles:
        chosen = {choice.column: family_for(choice) for choice in options.family}
        if self._inputs.has_folder() and not match_names([documents.TEXT], chosen):
            chosen[documents.TEXT] = as_family("text")
        self.ignored = [name for name, family in chosen.items() if family is None]
        used = {name: family for name, family in chosen.items() if family is not None}
        readers, roles = self._open(roles, list(used), documents.TEXT, every_column=True)
        asked = {name: family.reads for name, family in used.items()}
        features = features_of(readers, roles, asked, self.ignored)
        self.families = {own: used[name] for name, own in match_names(used, features).items()}
        return LabelledFiles(readers, roles, features, self._inputs.options.decimal)

    def _for_saved_model(self, model: Model, roles: Roles, learning: bool) -> LabelledFiles:
        columns = columns_for(model, learning)
        needed = required(columns)
        text = needed[0] if len(needed) == 1 else documents.TEXT
        readers, roles = self._open(roles, needed, text, every_column=len(needed) < len(columns))
        are_words = kind_of_categories(model.classes) is Kind.CATEGORY
        label = Field(Kind.CATEGORY if are_words else Kind.CODE)
        features = present_in(readers[0], columns)
        return LabelledFiles(readers, roles, features, self._inputs.options.decimal, label)

    def _open(
        self, roles: Roles, needed: Sequence[str], text: str, every_column: bool
    ) -> tuple[list[Reader], Roles]:
        """`text` is the heading that the documents of a folder get."""
        expected = [*roles.given().values(), *needed]
        return self._inputs.readers(expected, every_column, ["", text, roles.target]), roles

    def _batches(self) -> Iterator[Batch]:
        batches = one_ahead(self.files.batches(), self._jobs)
        for batch in with_progress(batches, self.files.table.share_read):
            yield self._evaluated.with_known_labels(batch) if self._evaluated else batch


class UnlabelledData:
    """Rows or documents for a saved model. `kept` names the columns that are copied as typed."""

    def __init__(
        self, options: Namespace, inputs: Inputs, model: Model, keep: Sequence[str]
    ) -> None:
        self._jobs = _jobs(options, inputs)
        self._files = UnlabelledFiles(inputs, columns_for(model, learning=False), keep)
        self.kept = self._files.kept
        inputs.last_pass()

    def blocks(self) -> Iterator[tuple[Table, pl.DataFrame]]:
        """The one pass: each block of rows, with its kept columns. Documents keep their `file`."""
        return one_ahead(self._files.blocks(), self._jobs)

    def share_read(self) -> float | None:
        """How far the pass has come, from 0 to 1, if that can be known."""
        return self._files.table.share_read()


@contextmanager
def labelled_data(
    options: Namespace, model: Model | None = None, learning: bool = True
) -> Iterator[LabelledData]:
    """Open what `Parser.add_labelled_data` took; without a model, also `add_training`."""
    with ExitStack() as cleanup:
        yield LabelledData(options, _inputs(options, cleanup), model, learning)


@contextmanager
def unlabelled_data(
    options: Namespace, model: Model, keep: Sequence[str] = ()
) -> Iterator[UnlabelledData]:
    """Open what `Parser.add_unlabelled_data` took."""
    with ExitStack() as cleanup:
        yield UnlabelledData(options, _inputs(options, cleanup), model, keep)


def _inputs(options: Namespace, cleanup: ExitStack) -> Inputs:
    return Inputs(options.data, ReadOptions.of(options), cleanup)


def _jobs(options: Namespace, inputs: Inputs) -> int | None:
    # A thread that waits for a pipe could not be stopped by Ctrl-C.
    return 1 if inputs.has_pipe() else options.jobs


def _default_target(inputs: Inputs) -> str:
    if not inputs.has_folder():
        raise UsageError("name the column that holds the classes, with --target COL.")
    return documents.LABEL
