"""A file for each command. Each imports its libraries only once its options are understood."""
