"""The pictures that `tallybayes.report` offers, and that the report holds."""
