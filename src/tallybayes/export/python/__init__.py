"""A model as one Python file that needs only the standard library."""
