"""Families that a learner fits to the rows. Their fields are structure."""
