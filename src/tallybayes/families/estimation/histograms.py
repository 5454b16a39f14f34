"""What the families share that estimate from histograms."""

from dataclasses import dataclass

from tallybayes._limits import check_tally_size
from tallybayes._types import Names
from tallybayes.columns import Labels
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.features import Features
from tallybayes.tallies.histograms import MAX_CELLS, Histogram, Histograms


@dataclass(frozen=True, eq=False)
class HistogramFamily(Family[Histograms]):
    couples_classes = True  # All classes share the cells.

    def tally(self, features: Features, columns: Names, labels: Labels) -> Histograms:
        width = len(columns) * min(MAX_CELLS, features.n_rows)
        check_tally_size(len(labels.classes), width, "histogram cells", bytes_each=16)
        by_column = features.floats(columns).T
        return Histograms(tuple(Histogram.of(numbers.copy(), labels) for numbers in by_column))

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        return max(BLOCK_BYTES, 8 * MAX_CELLS * (8 + n_classes) * n_columns)
