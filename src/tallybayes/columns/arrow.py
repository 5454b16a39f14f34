"""The strings and decimals of Arrow's arrays, read from their buffers."""

from typing import Any

import numpy as np

from tallybayes._types import Array
from tallybayes.columns.levels import Factor, merge_equal
from tallybayes.columns.values import EXACT_POWERS, plain
from tallybayes.kernels.decimals import divide_decimals
from tallybayes.kernels.strings import number_strings

_BOUND_TYPES = {"string": np.int32, "large_string": np.int64}


def factorize(chunks: Any) -> Factor:
    """Number the distinct values of a chunked array of any type."""
    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    if (factor := factor_of_strings(array)) is not None:
        return factor
    encoded = array.dictionary_encode()
    codes = encoded.indices.cast("int64").fill_null(-1).to_numpy()
    return merge_equal(codes, list(map(plain, encoded.dictionary.to_pylist())))


def factor_of_strings(array: Any) -> Factor | None:
    """Number an array's strings. It gives None for another type, and if too few of them repeat."""
    bound_type = _BOUND_TYPES.get(str(array.type))
    if bound_type is None or array.null_count == len(array):
        return None
    validity, all_bounds, all_text = array.buffers()
    start, stop = array.offset, array.offset + len(array)
    text = memoryview(all_text or b"").cast("B")
    bounds = np.frombuffer(all_bounds, bound_type, stop + 1)[start:].astype(np.int64, copy=False)
    missing: Any = b""
    if array.null_count:  # Arrow's own way to a mask imports pandas.
        bits = np.frombuffer(validity, np.uint8)[start // 8 : (stop + 7) // 8]
        missing = np.unpackbits(~bits, bitorder="little")[start % 8 :][: len(array)]
    numbered = number_strings(text, bounds, missing)
    if numbered is None:
        return None
    codes, firsts = numbered
    spans = zip(bounds[firsts].tolist(), bounds[firsts + 1].tolist(), strict=True)
    return Factor(codes, [str(text[first:end], "utf-8") for first, end in spans])


def floats_of_decimals(array: Any) -> Array:
    """Return the nearest floats. Arrow's own cast is slower, and may be off in the last digit."""
    if array.type.bit_width == 128 and 0 <= array.type.scale <= EXACT_POWERS and len(array):
        words = np.frombuffer(array.buffers()[1], np.int64, 2 * len(array), 16 * array.offset)
        numbers = np.empty(len(array))
        if divide_decimals(words, 10.0**array.type.scale, numbers):
            if array.null_count:
                numbers[np.asarray(array.is_null())] = np.nan
            return numbers
    return array.cast("string").cast("float64").to_numpy(zero_copy_only=False)


def without_views(chunks: Any) -> Any:
    """Cast the string views that Polars exports, since few of Arrow's functions take them."""
    if "string_view" not in str(chunks.type) or chunks.type.num_fields:
        return chunks
    if not hasattr(chunks.type, "index_type"):
        return chunks.cast("large_string")
    import pyarrow as pa

    return chunks.cast(pa.dictionary(chunks.type.index_type, pa.large_string()))
