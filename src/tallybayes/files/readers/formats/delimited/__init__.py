"""CSV and its kin: cells between separators."""
