from runtimes import postgres, runtimes

__all__ = ["postgres", "runtimes"]
