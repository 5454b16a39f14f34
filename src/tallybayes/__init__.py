"""Naive Bayes for tables, documents and mail. A model is a tally that adds and subtracts."""
