"""The spam filter beside bogofilter: mistakes, bulk speed, and the time of one delivery.

    python benchmarks/mail.py DATA [--corpus NAME] [--only splits|delivery]

DATA/mail holds each corpus as NAME.tar.xz or as a folder NAME, with one message per file in
{train,test}/{ham,spam}/. Both filters run as commands, with their default settings.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from measure import machine, print_header, print_row
from sklearn.metrics import roc_auc_score

CORPORA = ("spamassassin", "ccert-zh")
LABELS = ("ham", "spam")
SEEDS = range(1, 6)
MAIL = [Path(sys.executable).with_name("tallybayes"), "mail"]
STAND_IN = Path(sys.executable).with_name("tallybayes-bogofilter")
BARE_PYTHON = [sys.executable, "-c", "import email.parser, sqlite3"]
DELIVERIES = 50


def run(command, given=b""):
    """The seconds that a command takes, and its output."""
    start = time.perf_counter()
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    # In bulk, bogofilter exits with the verdict of the last message.
    if done.returncode not in ((0, 1, 2) if command[0] == "bogofilter" else (0,)):
        sys.exit(f"{command[0]} exited with {done.returncode}")
    return seconds, done.stdout.decode(errors="replace")


def load(data, corpus, scratch):
    """The files of each class, in the order of their names."""
    folder = scratch / corpus
    if (data / corpus).is_dir():
        shutil.copytree(data / corpus, folder)
    else:
        with tarfile.open(data / f"{corpus}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return {
        label: sorted(folder.glob(f"*/{label}/*"), key=lambda file: file.name) for label in LABELS
    }


def split(files, seed, folder):
    """Link a third of each class into test/, and the rest into ham/ and spam/."""
    generator = random.Random(seed)
    for name in (*LABELS, "test"):
        (folder / name).mkdir()
    for label in LABELS:
        shuffled = files[label].copy()
        generator.shuffle(shuffled)
        for place, file in enumerate(shuffled):
            held_out = place < round(len(shuffled) / 3)
            (folder / ("test" if held_out else label) / file.name).hardlink_to(file)


def tallybayes(folder):
    """Seconds to learn, seconds to score, and the verdict, score and name of each test message."""
    store = ["--db", folder / "mail.db"]
    learning, _ = run([*MAIL, "learn", *store, "--ham", folder / "ham", "--spam", folder / "spam"])
    scoring, output = run([*MAIL, "check", *store, folder / "test"])
    rows = [line.split("\t") for line in output.splitlines()]
    return learning, scoring, [(verdict, float(score), name) for verdict, score, name in rows]


def bogofilter(folder):
    def in_bulk(flag, name):
        listing = b"".join(bytes(file) + b"\n" for file in sorted((folder / name).iterdir()))
        return run(["bogofilter", "-C", "-d", folder, "-b", flag], listing)

    def verdict(score):
        return "spam" if score >= 0.99 else "ham" if score <= 0.45 else "unsure"

    learning = in_bulk("-n", "ham")[0] + in_bulk("-s", "spam")[0]
    scoring, output = in_bulk("-TT", "test")
    rows = [line.rsplit(maxsplit=1) for line in output.splitlines()]
    return learning, scoring, [(verdict(float(score)), float(score), name) for name, score in rows]


def figures(files, learning, scoring, rows):
    label_of = {file.name: label for label in LABELS for file in files[label]}
    assert len(rows) == sum(round(len(files[label]) / 3) for label in LABELS)
    outcomes = [(label_of[Path(name).name], verdict) for verdict, _, name in rows]
    area = roc_auc_score([label == "spam" for label, _ in outcomes], [row[1] for row in rows])
    return {
        "1 - AUC, %": 100 * (1 - area),
        "ham called spam": outcomes.count(("ham", "spam")),
        "spam called ham": outcomes.count(("spam", "ham")),
        "unsure ham": outcomes.count(("ham", "unsure")),
        "unsure spam": outcomes.count(("spam", "unsure")),
        "learnt per second": (len(label_of) - len(rows)) / learning,
        "scored per second": len(rows) / scoring,
    }


def compare(corpus, files, scratch):
    results = {tallybayes: [], bogofilter: []}
    for seed in SEEDS:
        with TemporaryDirectory(dir=scratch) as folder:
            split(files, seed, Path(folder))
            for spam_filter, splits in results.items():
                splits.append(figures(files, *spam_filter(Path(folder))))
    print_header(f"{corpus}, mean of {len(SEEDS)} splits", "tallybayes", "bogofilter", "ratio")
    for name in results[tallybayes][0]:
        ours, theirs = (mean(one[name] for one in splits) for splits in results.values())
        digits = 4 if "AUC" in name else 0 if "second" in name else 1
        ratio = f"{ours / theirs:.2f}" if theirs else "-"
        print_row([name, f"{ours:,.{digits}f}", f"{theirs:,.{digits}f}", ratio])


def time_deliveries(corpus, files, scratch):
    """Filter a sample of the messages, each in turn with a bare start of Python."""
    folder = scratch / "store"
    store = ["--db", folder / "tallybayes.db"]
    sources = {(f"--{label}", file.parent) for label in LABELS for file in files[label]}
    run([*MAIL, "learn", *store, *(word for source in sources for word in source)])
    commands = {
        "bare Python": BARE_PYTHON,
        "tallybayes mail filter": [*MAIL, "filter", *store],
        "tallybayes-bogofilter -ep": [STAND_IN, "-ep", "-d", folder],
        "tallybayes-bogofilter -uep": [STAND_IN, "-uep", "-d", folder],
    }
    sample = random.Random(0).sample(files["ham"] + files["spam"], DELIVERIES)
    run([*MAIL, "forget", *store, *sample])  # So that -u has something to learn.
    times = {name: [] for name in commands}
    for file in sample:
        for name, command in commands.items():
            times[name].append(run(command, file.read_bytes())[0])
    start = median(times.pop("bare Python"))
    title = f"{corpus}, {DELIVERIES} deliveries, over bare Python's {start * 1000:.0f} ms"
    print_header(title, "median", "mean", "slowest")
    for name, seconds in times.items():
        print_row([name, *(f"{summary(seconds) / start:.2f}" for summary in (median, mean, max))])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--corpus", help=f"one corpus (default: {', '.join(CORPORA)})")
    parser.add_argument("--only", choices=("splits", "delivery"), help="one of the two tables")
    options = parser.parse_args()
    if options.only != "delivery" and not shutil.which("bogofilter"):
        sys.exit("bogofilter is not on PATH. On Debian: apt-get install bogofilter")
    print(machine())
    for corpus in [options.corpus] if options.corpus else CORPORA:
        with TemporaryDirectory() as scratch:
            files = load(options.data / "mail", corpus, Path(scratch))
            if options.only != "delivery":
                compare(corpus, files, Path(scratch))
            if options.only != "splits":
                time_deliveries(corpus, files, Path(scratch))


if __name__ == "__main__":
    main()
