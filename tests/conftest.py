import os

from engines import clickhouse, engines, mariadb, postgres, spark
from runtimes import runtimes

__all__ = ["clickhouse", "engines", "mariadb", "postgres", "runtimes", "spark"]

os.environ["MPLBACKEND"] = "agg"  # No test opens a window.
