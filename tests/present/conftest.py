import matplotlib.pyplot as plt
import pytest
from commands import shell, small_blocks

__all__ = ["shell", "small_blocks"]


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")
