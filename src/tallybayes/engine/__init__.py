"""Who does the work on blocks of rows: threads, a stream, or a cluster."""

from tallybayes.engine.folds import assign_folds
from tallybayes.engine.source import Source, Stream
from tallybayes.engine.threads import add_up, blocks, in_threads, sum_in_threads

__all__ = ["Source", "Stream", "add_up", "assign_folds", "blocks", "in_threads", "sum_in_threads"]
