"""The report: an evaluation and its pictures, as one page."""
