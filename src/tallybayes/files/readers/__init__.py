"""From bytes to cells: a reader for each format."""
