"""Names for the arrays and values that pass between the layers."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Float32s: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]

Value: TypeAlias = Any
"""A label or a category, as a plain Python value: a string, number, boolean or date."""

Name: TypeAlias = Any
"""A column's name, or its position when the columns have no names."""

Names: TypeAlias = Sequence[Name]
"""A tuple of names; a `range` for unnamed columns, which may number millions."""
