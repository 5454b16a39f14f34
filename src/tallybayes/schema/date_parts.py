"""The parts of a date that recur, each as a category."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Integers, Value

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


class DatePart(NamedTuple):
    values: tuple[Value, ...]
    unit: str  # NumPy's
    at_epoch: int  # the position of the value at the start of 1970

    def codes(self, dates: Array) -> Integers:
        """Each date's position among the values, or -1 if it is missing."""
        steps = dates.astype(f"datetime64[{self.unit}]").astype(np.int64)
        return np.where(np.isnat(dates), -1, (steps + self.at_epoch) % len(self.values))


DATE_PARTS = {
    "weekday": DatePart(_WEEKDAYS, "D", _WEEKDAYS.index("Thursday")),
    "hour": DatePart(tuple(range(24)), "h", 0),
    "month": DatePart(_MONTHS, "M", 0),
}
