from commands import shell, small_blocks

__all__ = ["shell", "small_blocks"]
