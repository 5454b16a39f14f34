"""DATA on the command line, opened as rows that a model can learn or classify."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import polars as pl

from tallybayes._warn import warn
from tallybayes.cli import UsageError
from tallybayes.cli.terminal import with_progress
from tallybayes.cli.training import family_for
from tallybayes.columns import Batch, Table
from tallybayes.engine import Source, Stream
from tallybayes.engine.threads import one_ahead
from tallybayes.families import as_family
from tallybayes.files.cells import Column
from tallybayes.files.kinds import Kind
from tallybayes.files.labelled import LabelledFiles
from tallybayes.files.model_columns import ModelColumns, request_for
from tallybayes.files.readers.base import ReadOptions
from tallybayes.files.readers.formats import documents
from tallybayes.files.readers.inputs import Inputs
from tallybayes.files.readers.names import counted, match_names
from tallybayes.files.table import count_empty_rows
from tallybayes.files.unlabelled import COPY, open_unlabelled
from tallybayes.models import Model


class LabelledData:
    """Rows with labels, read for a new model or as the columns of a saved one."""

    def __init__(
        self, options: Namespace, inputs: Inputs, model: Model | None, learning: bool
    ) -> None:
        self._inputs, self._jobs = inputs, _jobs(options, inputs)
        self._columns = ModelColumns(model, learning) if model else None
        target = options.target or (model and model.target) or _default_target(inputs)
        weight = options.weight or (model and model.weight) or None
        chosen = {c.column: family_for(c) for c in options.family} if model is None else {}
        if model is None and inputs.has_folder() and not match_names([documents.TEXT], chosen):
            chosen[documents.TEXT] = as_family("text")
        self.ignored = [name for name, family in chosen.items() if family is None]
        used = {name: family for name, family in chosen.items() if family is not None}
        if self._columns:
            label, given = self._columns.label(target), self._columns.columns
        else:
            label = Column(target, Kind.CATEGORY)
            given = [Column(name, request_for(family)) for name, family in used.items()]
        ignored = None if model else self.ignored
        self.files = LabelledFiles(inputs, label, weight, given, ignored, options.group)
        spellings = match_names(used, self.files.features)
        self.families: dict[str, Any] = {spellings[name]: used[name] for name in used}

    def source(self, once: bool = False) -> Source:
        """The rows. With `once`, they are promised to be read in one pass, so no pipe is kept."""
        if once:
            self._inputs.last_pass()
        return Stream(self._batches)

    def partitions(self) -> list[Callable[[], Iterator[Batch]]]:
        """For each file, a callable that can be sent to another process to read it there."""
        if self._inputs.has_pipe():
            raise UsageError("workers cannot read a pipe. Give files that they all can open.")
        return [partial(_read_part, files, self._columns) for files in self.files.by_part()]

    def _batches(self) -> Iterator[Batch]:
        frames = one_ahead(self.files.frames(), self._jobs)
        for frame in with_progress(frames, self.files.table.share_read):
            yield _as_batch(frame, self.files, self._columns)


def _read_part(files: LabelledFiles, columns: ModelColumns | None) -> Iterator[Batch]:
    return (_as_batch(frame, files, columns) for frame in files.frames())


def _as_batch(frame: pl.DataFrame, files: LabelledFiles, columns: ModelColumns | None) -> Batch:
    features = frame[files.features]
    weights = frame[files.weight].to_numpy() if files.weight else None
    groups = frame[files.group] if files.group else None
    table = columns.table(features) if columns else features
    return Batch.of(table, frame[files.target], weights, groups)


class UnlabelledData:
    """Rows or documents for a saved model. `kept` names the columns that are copied as typed."""

    def __init__(
        self, options: Namespace, inputs: Inputs, model: Model, keep: Sequence[str]
    ) -> None:
        self._jobs = _jobs(options, inputs)
        self._columns = ModelColumns(model, learning=False)
        self._files = open_unlabelled(inputs, self._columns.columns, keep)
        self.kept = [name[1:] for name in self._files.columns if name.startswith(COPY)]
        inputs.last_pass()

    def blocks(self) -> Iterator[tuple[Table, pl.DataFrame]]:
        """The one pass: each block of rows, with its kept columns. Documents keep their `file`."""
        empty = 0
        for frame in one_ahead(self._files.frames(), self._jobs):
            empty += count_empty_rows(frame)
            kept = pl.DataFrame({name: frame[COPY + name] for name in self.kept})
            yield self._columns.table(frame), kept
        if empty:
            warn(f"only the prior decides {counted(empty, 'row')} with no values")

    def share_read(self) -> float | None:
        """How far the pass has come, from 0 to 1, if that can be known."""
        return self._files.share_read()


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
