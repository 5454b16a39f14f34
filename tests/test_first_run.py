import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tallybayes


@pytest.fixture
def train(tmp_path):
    """Trains with a copy of the package, beside which nothing can be cached, even by root."""
    package = tmp_path / "site" / "tallybayes"
    shutil.copytree(
        Path(tallybayes.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (tmp_path / "rows.csv").write_text("colour,kind\nred,a\nred,a\nblue,b\n")

    def run(cache):
        inherited = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        finished = subprocess.run(
            [
                sys.executable,
                "-m",
                "tallybayes",
                "train",
                "rows.csv",
                "--target",
                "kind",
                "-o",
                "m",
            ],
            cwd=tmp_path,
            env=inherited | {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(cache)},
            capture_output=True,
            text=True,
        )
        assert finished.returncode == 0, finished.stderr
        return finished.stderr

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="sets the cache folder as on Linux")
def test_only_the_kernels_in_use_are_compiled_and_only_once(train, tmp_path):
    assert "compiling" in train(tmp_path / "cache")
    modules = {path.name.split(".")[0] for path in (tmp_path / "cache").rglob("*.nbi")}
    assert "lookup" in modules and not modules & {"moments", "sums", "tokenizer"}
    assert "compiling" not in train(tmp_path / "cache")


def test_it_works_with_nowhere_to_cache(train, tmp_path):
    assert "compiling" in train(tmp_path / "rows.csv" / "cache")
