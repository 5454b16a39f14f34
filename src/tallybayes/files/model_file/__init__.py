"""The model file, and the same content in a pickle. See docs/file-formats.md."""

from tallybayes.files.model_file.archive import load, save

__all__ = ["load", "save"]
