"""Many short strings, held as stretches of one UTF-8 buffer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tallybayes._errors import TallybayesError
from tallybayes.kernels.lookup import starts_of
from tallybayes.kernels.tokens import pack

Bytes = NDArray[np.uint8]
Positions = NDArray[np.uint32]
Offsets = NDArray[np.int64]

# Kernels move 16 bytes at a time, so every buffer runs on for that long after its last span.
PADDING = 16
MOST_BYTES = 2**32 - 1 - PADDING


@dataclass(frozen=True, eq=False)
class Spans:
    """The strings `text[starts[i]:ends[i]]`. They may overlap.

    >>> Spans.of(["one", "二", "three"]).take(np.array([2, 1])).strings()
    ['three', '二']
    """

    text: Bytes
    starts: Positions
    ends: Positions

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        """Encode the strings end to end. A lone surrogate is kept, as three bytes."""
        encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
        bounds = starts_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
        _check_size(bounds[-1])
        text = np.frombuffer(bytearray().join([*encoded, bytes(PADDING)]), np.uint8)
        positions = bounds.astype(np.uint32)
        return cls(text, positions[:-1], positions[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: NDArray[Any]) -> "Spans":
        """The spans picked by an index or a mask, in the same buffer."""
        return Spans(self.text, self.starts[chosen], self.ends[chosen])

    def strings(self) -> list[str]:
        text = self.text.data
        bounds = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(text[start:end], "utf-8", "replace") for start, end in bounds]

    def packed(self) -> tuple[Bytes, Positions]:
        """A buffer of these strings alone, end to end, and the bounds between them."""
        text = new_buffer(int((self.ends - self.starts).sum()))
        bounds = np.zeros(len(self) + 1, np.uint32)
        pack(self.text, self.starts, self.ends, text, bounds)
        text[-PADDING:] = 0  # Copying in strides brought along bytes that were not chosen.
        return text, bounds


def new_buffer(size: int) -> Bytes:
    _check_size(size)
    return np.empty(size + PADDING, np.uint8)


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise TallybayesError(
            f"one document or vocabulary would take {size / 1e9:.1f} GB, and the limit is 4.2 GB; "
            "split the document, or use shorter n-grams"
        )
