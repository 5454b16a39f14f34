"""From converted cells to features: specs that are plain data, and the encoder that reads them."""

from tallybayes.features.axes import Axes
from tallybayes.features.axis import MISSING, NEVER_SEEN, Axis, Levels, Values
from tallybayes.features.bins import Bins
from tallybayes.features.category import Category
from tallybayes.features.date_part import DatePart
from tallybayes.features.encoder import Codes, Documents, Encoder, Features, Numbers, Spec, encode
from tallybayes.features.leaf import Leaf

__all__ = [
    "MISSING",
    "NEVER_SEEN",
    "Axes",
    "Axis",
    "Bins",
    "Category",
    "Codes",
    "DatePart",
    "Documents",
    "Encoder",
    "Features",
    "Leaf",
    "Levels",
    "Numbers",
    "Spec",
    "Values",
    "encode",
]
