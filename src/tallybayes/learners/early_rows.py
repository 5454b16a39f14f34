"""The first rows of a stream, from which a model chooses its structure again as they double."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallybayes._types import Name, Names
from tallybayes.columns import Batch, Table, compact
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.frame import Frame
from tallybayes.engine import Source, Stream
from tallybayes.engine.sampling import draw
from tallybayes.learners.naive import Learner
from tallybayes.learners.sample import sample_size
from tallybayes.models import Model
from tallybayes.schema.names import matched

_MOST_PARTS = 256  # Each costs as much memory as dozens of rows, so more are joined.


@dataclass(frozen=True)
class EarlyRows:
    """Copies of all the rows that a model has learnt, while they are fewer than a sample."""

    parts: tuple[Batch, ...]
    size: int  # of a sample
    weight_when_chosen: float

    @classmethod
    def of(cls, model: Model, learner: Learner, source: Source) -> Self | None:
        """The rows of a model's first source. None if it has no need of them."""
        if not learner.has_structure:
            return None
        size = sample_size(source.head().table)
        if source.n_rows >= size:
            return None
        return cls((_copied(draw(source, size, 0).batch),), size, model.weight_learnt)

    def after(self, model: Model, learner: Learner, source: Source) -> tuple[Model, Self | None]:
        """The model that has just learnt the source, chosen anew if that is due; and the rows."""
        batch, share, _ = draw(source, self.size, learner.seed)
        table = matched(batch.table, model.plan.names, model.plan.used)
        names = compact(list(dict.fromkeys([*self.parts[-1].table.names, *_new_keys(table)])))
        parts = (*self.parts, _copied(batch._replace(table=_with_columns(table, names))))
        is_full = sum(part.table.n_rows for part in parts) >= self.size
        if not is_full and model.weight_learnt < 2 * self.weight_when_chosen:
            parts = parts if len(parts) < _MOST_PARTS else (_joined(parts),)
            return model, replace(self, parts=parts)

        rows = _joined(parts)
        if model.most_weight is None:  # A handful of rows may have mistaken the rarer class.
            learner = learner.align_with(model)
        chosen = learner.fit(Stream.of(model.with_known_labels(rows)))
        if share < 1:
            chosen = chosen.empty_copy().learn(Stream.of(_joined(self.parts)), learner.n_jobs)
            chosen = chosen.learn(source, learner.n_jobs)
        statistics = chosen.statistics.add_classes(model.classes)
        model = replace(model, statistics=statistics, most_weight=chosen.most_weight)
        return model, None if is_full else type(self)((rows,), self.size, model.weight_learnt)


def _copied(batch: Batch) -> Batch:
    """The batch in memory of its own, since the caller may fill its arrays again."""
    return batch.rows(np.arange(batch.table.n_rows))


def _new_keys(table: Table) -> Names:
    """The columns that may join a model late: a dict's key was a missing cell until it came."""
    return table.names if table.has_optional_columns else ()


def _with_columns(table: Table, names: Names) -> Table:
    """The table with just these columns, of which those that it lacks are blank."""
    return table if table.names == names else _as_frame(table, names)


def _as_frame(table: Table, names: Names) -> Frame:
    present = set(table.names)

    def fetch(name: Name) -> Column:
        return table.column(name) if name in present else ArrayColumn(np.full(table.n_rows, np.nan))

    return Frame(names, table.n_rows, fetch, has_names=table.has_names)


def _joined(parts: tuple[Batch, ...]) -> Batch:
    """One batch, with the columns of the last, whatever form each part came in."""
    names = parts[-1].table.names
    if len({(type(part.table), part.table.names) for part in parts}) > 1:
        parts = tuple(part._replace(table=_as_frame(part.table, names)) for part in parts)
    if any(part.weights is not None for part in parts):
        parts = tuple(part._replace(weights=part.labels().weights) for part in parts)
    return parts[0].joined(parts[1:])
