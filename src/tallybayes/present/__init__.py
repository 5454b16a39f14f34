"""A model for people to read: explanations, plots and the report."""
