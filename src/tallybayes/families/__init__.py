"""The families, by the names that users give them."""

from pkgutil import resolve_name
from typing import Any

from tallybayes._errors import TallybayesError, suggest
from tallybayes.columns import Kind
from tallybayes.families.base import Family

IGNORE = "ignore"

_REGISTERED = (
    "gaussian:Gaussian",
    "categorical:Categorical",
    "bernoulli:Bernoulli",
    "multinomial:Multinomial",
    "complement:Complement",
    "poisson:Poisson",
    "binned:Binned",
    "kernel_density:Kernel",
    "text:Text",
)
_CLASSES = [resolve_name(f"{__name__}.{place}") for place in _REGISTERED]
FAMILIES: dict[str, type[Family[Any]]] = {family.name: family for family in _CLASSES}

DEFAULTS = {
    Kind.NUMBER: "gaussian",
    Kind.SPARSE: "multinomial",
    Kind.CATEGORY: "categorical",
    Kind.MIXED: "categorical",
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
