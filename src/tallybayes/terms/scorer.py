"""The one scoring path: start from the log prior, add each term's evidence, normalise once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallybayes._types import Floats, Integers, Name, Names
from tallybayes._warn import warn
from tallybayes.columns import Table
from tallybayes.columns.frame import Frame
from tallybayes.engine import blocks, sum_in_threads
from tallybayes.features import Encoder, Features
from tallybayes.kernels import posterior
from tallybayes.schema.categories import UNFAMILIAR
from tallybayes.terms.distributions import Distribution
from tallybayes.terms.term import Contributions, Term

_BLOCK_BYTES = 2 * 2**20  # A block's scores stay in the cache from one step to the next.


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores tables that the schema has converted. It encodes each block once, for all terms."""

    columns: Names  # those that some term reads
    log_prior: Floats
    terms: Sequence[Term]
    class_weight: Floats  # of the rows learnt; scoring does not need it
    empty_log_prior: Floats | None = (
        None  # the scores of a row with no values, whatever the terms say
    )

    @cached_property
    def text_columns(self) -> list[Name]:
        return [term.columns[0] for term in self.terms if term.reads_words]

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(term.spec for term in self.terms)

    @cached_property
    def _matrix_encoder(self) -> Encoder:
        return Encoder(term.spec_for_matrix for term in self.terms)

    @cached_property
    def overrules_empty_rows(self) -> bool:
        """Whether the terms alone would give a row with no values other scores than it gets."""
        if self.empty_log_prior is None:
            return False
        is_biased = not np.array_equal(self.empty_log_prior, self.log_prior)
        return is_biased or any(term.weighs_gaps for term in self.terms)

    def joint(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, None, n_jobs)

    def probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, posterior.to_probabilities, n_jobs)

    def log_probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, posterior.to_log_probabilities, n_jobs)

    def decisions(
        self,
        table: Table,
        n_jobs: int | None = None,
        merits: Callable[[Floats], Floats] | None = None,
    ) -> Integers:
        """The position of each row's likeliest class, or of its best by `merits(probabilities)`."""
        decided = np.empty(table.n_rows, np.int64)
        normalise = posterior.to_probabilities if merits else posterior.shift_to_best

        def decide(rows: slice, block: Table) -> int:
            scores = np.empty((block.n_rows, len(self.log_prior)))
            self._fill(block, scores)
            impossible = normalise(scores, self.log_prior)
            decided[rows] = posterior.first_largest(merits(scores) if merits else scores)
            return impossible

        self._each_block(table, decide, n_jobs)
        return decided

    def log_priors(self, table: Table) -> Floats:
        """The scores from which each row starts, as [rows, classes]."""
        scores = np.tile(self.log_prior, (table.n_rows, 1))
        scores[self._empty_rows(self.encoder.encode(table))] = self.empty_log_prior
        return scores

    def by_term(self, table: Table) -> Iterator[Contributions]:
        """The evidence that `joint` adds to the log priors, before it is summed."""
        return self._contributions(table, lambda term: False)

    def by_column(self, table: Table, keep_words: bool = False) -> Iterator[Contributions]:
        """The same, with what several columns gave together shared among them."""
        sums: dict[Name, Contributions] = {}
        for each in self._contributions(table, lambda term: not (keep_words and term.reads_words)):
            if each.rows is not None:
                yield each
            elif earlier := sums.get(name := each.names[0]):
                sums[name] = earlier._replace(evidence=earlier.evidence + each.evidence)
            else:
                sums[name] = each
        yield from sums.values()

    @cached_property
    def importances(self) -> dict[Name, float]:
        """The mean size of each column's evidence, with its share of what it gives with others."""
        importances = dict.fromkeys(self.columns, 0.0)
        for term in self.terms:
            own = term.importances(self.class_weight).tolist()
            for name, importance in zip(term.columns, own, strict=True):
                importances[name] += importance
        return importances

    def distribution(self, column: Name) -> Distribution | None:
        """What the first term that reads a column has fitted to it."""
        term = next(term for term in self.terms if column in term.columns)
        return term.distribution(column, self.class_weight)

    def row_bytes(self, table: Table) -> float:
        """About how much memory scoring reads for each row."""
        dense = (term.columns for term in self.terms if not term.reads_sparse)
        return table.bytes_read(self.columns, made_dense=dense)

    def blocks_of(self, table: Table) -> list[slice]:
        """Cut a table into the blocks that are scored in one step each."""
        row_bytes = self.row_bytes(table) + 8 * len(self.log_prior)
        worthwhile = table.block_bytes_per_column * min(len(self.columns), 16)
        return blocks(table.n_rows, row_bytes, max(_BLOCK_BYTES, worthwhile))

    def _scores(
        self, table: Table, normalise: Callable[[Floats, Floats], int] | None, n_jobs: int | None
    ) -> Floats:
        result = np.empty((table.n_rows, len(self.log_prior)))

        def score(rows: slice, block: Table) -> int:
            scores = result[rows]
            self._fill(block, scores)
            return 0 if normalise is None else normalise(scores, self.log_prior)

        self._each_block(table, score, n_jobs)
        return result

    def _fill(self, block: Table, scores: Floats) -> None:
        is_frame = isinstance(block, Frame)
        features = (self.encoder if is_frame else self._matrix_encoder).encode(block)
        posterior.fill_rows(scores, self.log_prior)
        for term in self.terms:
            term.add_evidence(features, scores)
        if (is_frame or self.overrules_empty_rows) and (empty := self._empty_rows(features)):
            scores[empty] = self.empty_log_prior
            if is_frame:
                warn("only the prior decides the rows that have no values", (UNFAMILIAR, None))

    def _empty_rows(self, features: Features) -> list[int]:
        return [] if self.empty_log_prior is None else features.empty_rows()

    def _contributions(
        self, table: Table, is_by_column: Callable[[Term], bool]
    ) -> Iterator[Contributions]:
        features = self.encoder.encode(table)
        empty = self._empty_rows(features)
        for term in self.terms:
            for each in term.contributions(features, is_by_column(term)):
                if empty:
                    each.evidence[empty if each.rows is None else np.isin(each.rows, empty)] = 0
                yield each

    def _each_block(
        self, table: Table, job: Callable[[slice, Table], int], n_jobs: int | None
    ) -> None:
        if table.n_rows == 0:
            return
        if table.n_rows == 1 or len(parts := self.blocks_of(table)) == 1:
            impossible = job(slice(None), table)
        else:
            impossible = sum_in_threads(lambda rows: job(rows, table.rows(rows)), parts, n_jobs)
        if impossible:
            warn(
                f"{impossible:,} of the rows are impossible in every class, and get the prior. "
                "An alpha above 0 leaves room for what was not seen."
            )
