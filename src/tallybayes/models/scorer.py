"""The one scoring path: start from the log prior, add each group's evidence, normalise once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes._warn import warn
from tallybayes.columns import Table
from tallybayes.engine import blocks, in_threads
from tallybayes.families.base import Likelihood, Terms
from tallybayes.kernels import posterior
from tallybayes.models.plan import Plan

_BLOCK_BYTES = 2 * 2**20  # A block's scores stay in the cache from one step to the next.


class Scorer:
    """Takes tables that `plan.matched` has given."""

    def __init__(self, plan: Plan, log_prior: Floats, likelihoods: Sequence[Likelihood]) -> None:
        self.plan = plan
        self.log_prior = log_prior
        self.likelihoods = likelihoods

    def joint(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, None, n_jobs)

    def probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, posterior.to_probabilities, n_jobs)

    def log_probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self._scores(table, posterior.to_log_probabilities, n_jobs)

    def likeliest(self, table: Table, n_jobs: int | None = None) -> Integers:
        """The position of each row's likeliest class."""
        decided = np.empty(table.n_rows, np.int64)

        def decide(rows: slice, block: Table) -> int:
            scores = np.empty((block.n_rows, len(self.log_prior)))
            self._fill(block, scores)
            impossible = posterior.shift_to_best(scores, self.log_prior)
            decided[rows] = posterior.first_largest(scores)
            return impossible

        self._each_block(table, decide, n_jobs)
        return decided

    def terms(self, table: Table) -> Iterator[Terms]:
        """The evidence that `joint` adds to the log prior, before it is summed."""
        for likelihood in self.likelihoods:
            yield from likelihood.terms(table)

    def _scores(
        self, table: Table, normalise: Callable[[Floats], None] | None, n_jobs: int | None
    ) -> Floats:
        result = np.empty((table.n_rows, len(self.log_prior)))

        def score(rows: slice, block: Table) -> int:
            scores = result[rows]
            self._fill(block, scores)
            if normalise is None:
                return 0
            impossible = posterior.shift_to_best(scores, self.log_prior)
            normalise(scores)
            return impossible

        self._each_block(table, score, n_jobs)
        return result

    def _fill(self, block: Table, scores: Floats) -> None:
        posterior.fill_rows(scores, self.log_prior)
        for likelihood in self.likelihoods:
            likelihood.add_evidence(block, scores)

    def _each_block(
        self, table: Table, job: Callable[[slice, Table], int], n_jobs: int | None
    ) -> None:
        if table.n_rows <= 1:
            impossible = table.n_rows and job(slice(None), table)
        else:
            row_bytes = self.plan.row_bytes(table) + 8 * len(self.log_prior)
            parts = blocks(table.n_rows, row_bytes, _BLOCK_BYTES)
            impossible = sum(in_threads(lambda rows: job(rows, table.rows(rows)), parts, n_jobs))
        if impossible:
            warn(
                f"{impossible:,} of the rows are impossible in every class, and get the prior. "
                "An alpha above 0 leaves room for what was not seen."
            )
