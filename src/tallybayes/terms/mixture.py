"""Evidence that is the mean likelihood of several models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Floats, Name, Value
from tallybayes.features import Axes, Features, Levels
from tallybayes.terms.distributions import Distribution
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.term import Contributions, Description, Term

REMAINDER = "mixture of parents"

_SCORES_AT_A_TIME = 2**19


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixture(Term):
    """The log of the mean of exp(evidence) over the members, which all have the same axes."""

    members: Sequence[Lookup]
    class_weight: Floats

    @property
    def spec(self) -> Axes:
        return self.members[0].axes

    def distribution(self, column: Name, class_weight: Floats) -> Distribution:
        return self.members[0].distribution(column, class_weight)

    def _add(self, features: Features, scores: Floats) -> None:
        step = 1 + _SCORES_AT_A_TIME // (len(self.members) * scores.shape[1])
        levels = features.levels(self.spec)
        for begin in range(0, features.n_rows, step):
            rows = slice(begin, begin + step)
            scores[rows] += _log_mean(self._by_member(levels[:, rows].copy()))

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        """Each column's mean evidence, by the posterior of the members, and then what is left."""
        first = self.members[0]
        levels = features.levels(self.spec)
        by_member = self._by_member(levels)
        mean: Floats = np.zeros(())
        for member, share in zip(self.members, self._posterior(by_member), strict=True):
            evidence = np.array(list(member.split_at(levels, by_column)))
            mean = mean + share * np.where(share > 0, evidence, 0)
        total = _log_mean(by_member)
        left = np.subtract(total, mean.sum(axis=0), np.zeros_like(total), where=total > -np.inf)
        if by_column:
            mean += left / len(mean)
        yield from first.named(features, levels, iter(mean), by_column)
        if not by_column:
            yield Contributions((REMAINDER,), left, lambda: [""] * features.n_rows)

    def _describe(self, classes: Sequence[Value]) -> Description:
        described = self.members[0].describe(classes)
        for own in described.values():
            del own["parent"]  # It differs from member to member.
        return described

    def _importances(self, class_weight: Floats) -> Floats:
        return np.mean([member.importances(class_weight) for member in self.members], axis=0)

    def _by_member(self, levels: Levels) -> Floats:
        """Return each member's evidence, as [members, rows, classes]."""
        scores = np.zeros((len(self.members), levels.shape[1], len(self.class_weight)))
        for member, own in zip(self.members, scores, strict=True):
            member.add_at(levels, own)
        return scores

    def _posterior(self, by_member: Floats) -> Floats:
        """p(member | row). In each class, it is spread over the members that allow the class."""
        with np.errstate(divide="ignore"):
            joint = _log_mean((by_member + np.log(self.class_weight)).T).T
        possible = by_member > -np.inf
        logs = np.where(possible, np.maximum(joint, IMPOSSIBLE)[:, :, None], -np.inf)
        logs[:, ~possible.any(axis=0)] = 0
        shares = np.exp(logs - logs.max(axis=0))
        return shares / shares.sum(axis=0)


def _log_mean(logs: Floats) -> Floats:
    """The log of the mean of the exponentials, along the first axis."""
    best = np.maximum(logs.max(axis=0), IMPOSSIBLE)
    with np.errstate(divide="ignore"):
        return best + np.log(np.exp(logs - best).mean(axis=0))
