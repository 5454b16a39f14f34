"""A picture of a joint table."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tallybayes.present.plots import style
from tallybayes.present.plots.style import FONT_SIZE, INK, SHADES, label

_NAMED, _NUMBERED = 20, 10


def plot_joint(variables: Sequence[str], table: Mapping[Any, Any], ax: Axes | None) -> Axes:
    """The first variable goes across. The others' combinations are the rows of a grid."""
    across = {value: at for at, value in enumerate(dict.fromkeys(key[0] for key in table))}
    down = {rest: at for at, rest in enumerate(dict.fromkeys(key[1:] for key in table))}
    shares = np.zeros((len(down), len(across)))
    for key, share in table.items():
        shares[down[key[1:]], across[key[0]]] = share
    up = label(tuple(variables[1:])) or "probability"
    ax = style.prepared(ax, "", label(variables[0]), up)
    style.name_columns(ax, *_some(list(across)))
    is_numbered = max(shares.shape) <= _NUMBERED
    if len(variables) == 1:
        bars = ax.bar(range(len(across)), shares[0], 0.7, color=style.colour(0))
        if is_numbered:
            ax.bar_label(bars, list(map(_short, table.values())), fontsize=FONT_SIZE - 1, padding=2)
        ax.margins(y=0.1)
        return ax
    ax.imshow(shares, cmap=SHADES, vmin=0, aspect="auto", interpolation="nearest")
    style.name_rows(ax, *_some(list(down)))
    if not is_numbered:
        return ax
    for key, share in table.items():
        ink = "white" if share > 0.5 * shares.max() else INK
        place = across[key[0]], down[key[1:]]
        ax.text(*place, _short(share), ha="center", va="center", color=ink, fontsize=FONT_SIZE - 1)
    return ax


def _some(values: Sequence[Any]) -> tuple[range, list[str]]:
    places = range(0, len(values), ceil(len(values) / _NAMED))
    return places, [label(values[at], 16) for at in places]


def _short(share: Any) -> str:
    return str(share) if len(str(share)) <= 5 else f"{float(share):.2g}"
