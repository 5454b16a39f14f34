"""The families, by the names that users give them."""

from typing import Any

from tallybayes._errors import TallybayesError, suggest
from tallybayes.columns import Kind
from tallybayes.families.base import Family
from tallybayes.families.bernoulli import Bernoulli
from tallybayes.families.binned import Binned
from tallybayes.families.categorical import Categorical
from tallybayes.families.complement import Complement
from tallybayes.families.gaussian import Gaussian
from tallybayes.families.kernel_density import Kernel
from tallybayes.families.multinomial import Multinomial
from tallybayes.families.poisson import Poisson
from tallybayes.families.text import Text

IGNORE = "ignore"

FAMILIES: dict[str, type[Family[Any]]] = {
    family.name: family
    for family in (
        Gaussian,
        Categorical,
        Bernoulli,
        Multinomial,
        Complement,
        Poisson,
        Binned,
        Kernel,
        Text,
    )
}

DEFAULTS = {
    Kind.NUMBER: "gaussian",
    Kind.SPARSE: "multinomial",
    Kind.CATEGORY: "categorical",
    Kind.PROSE: "text",
    Kind.DATE: IGNORE,
}


def as_family(choice: object) -> Family[Any] | None:
    """The family that a name or an object stands for. None means that the column is left out."""
    if isinstance(choice, Family):
        return choice
    name = choice.strip().lower() if isinstance(choice, str) else None
    if name in FAMILIES:
        return FAMILIES[name]()
    if name != IGNORE:
        raise TallybayesError(
            f"There is no family {choice!r}. {suggest(choice, [*FAMILIES, IGNORE])}"
        )
    return None
