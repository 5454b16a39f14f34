"""Statistics for each class that add and subtract: all that a model learns."""
