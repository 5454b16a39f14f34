"""Work on a large table a few columns at a time, so that its temporaries stay small."""

_CELLS = 2**16


def slabs(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of columns that cover the table. A small table is one slab."""
    width = max(8, _CELLS // max(1, n_rows))
    return [slice(start, start + width) for start in range(0, max(1, n_columns), width)]
