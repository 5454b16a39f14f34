"""A model file names the tokenizer of each text column, but holds no code."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tallybayes._errors import TallybayesError
from tallybayes.families.text import Text, tokenizer_of
from tallybayes.models.model import Model
from tallybayes.models.plan import Group
from tallybayes.tallies.base import Tally
from tallybayes.tallies.words import WordCounts
from tallybayes.text.tokenizer import BUILT_IN, OWN


def with_tokenizers(model: Model, given: Any, path: object) -> Model:
    """A loaded model, with its user's tokenizer back: one function, or one for each column."""
    groups, tallies = list(model.plan.groups), list(model.ledger.tallies)
    own = [at for at, tally in enumerate(tallies) if _needs_own(tally, path)]
    if not own and given is not None:
        raise TallybayesError(f"{path} was not trained with your tokenizer. Load it without one.")
    if not own:
        return model
    for at in own:
        groups[at], tallies[at] = _restored(groups[at], tallies[at], given, path)
    plan = replace(model.plan, groups=tuple(groups))
    return replace(model, ledger=replace(model.ledger, plan=plan, tallies=tuple(tallies)))


def _needs_own(tally: Tally, path: object) -> bool:
    if not isinstance(tally, WordCounts) or tally.tokenizer == BUILT_IN:
        return False
    if not tally.tokenizer.startswith(OWN):
        raise TallybayesError(
            f"{path} was trained with {tally.tokenizer:.100}, but this release has {BUILT_IN}. "
            "Train it again, or use the release that wrote it."
        )
    return True


def _restored(group: Group, tally: Any, given: Any, path: object) -> tuple[Group, Tally]:
    assert isinstance(group.family, Text)
    column = group.columns[0]
    function = given.get(column) if isinstance(given, Mapping) else given
    if function is None:
        raise TallybayesError(
            f"{path} was trained with {tally.tokenizer:.100} on column {column!r}, and a file "
            "holds no code. In Python, hand it back: tallybayes.load(path, tokenizer=...)."
        )
    family = replace(group.family, tokenizer=function)
    return replace(group, family=family), replace(tally, tokenizer=tokenizer_of(family).name)
