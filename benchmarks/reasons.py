"""What `predict --reasons 3` costs beside `predict`, for AutoBayes on adult, as whole commands.

    python benchmarks/reasons.py FOLDER

FOLDER holds adult.csv.gz, with the columns `fold` and `target`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from measure import duration, machine, print_header, print_row, race

COPIES = (1, 10)


def tallybayes(*arguments):
    command = [sys.executable, "-m", "tallybayes", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def compare(model, table, folder):
    data = folder / "new.csv"
    table.write_csv(data)
    predict = ("predict", model, data, "-o", folder / "predictions.csv")
    jobs = (lambda: tallybayes(*predict), lambda: tallybayes(*predict, "--reasons", 3))
    plain, with_reasons = race(*jobs, rounds=3)
    ratio = f"{with_reasons / plain:.1f}x"
    print_row([f"{table.height:,}", duration(plain), duration(with_reasons), ratio])


if __name__ == "__main__":
    adult = pl.read_csv(Path(sys.argv[1], "adult.csv.gz")).drop("fold")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data, model = folder / "adult.csv", folder / "adult.tb"
        adult.write_csv(data)
        tallybayes("train", data, "--target", "target", "--model", "auto", "-o", model)
        print(machine())
        print_header("Rows", "`predict`", "With `--reasons 3`", "Ratio")
        for copies in COPIES:
            compare(model, pl.concat([adult] * copies), folder)
