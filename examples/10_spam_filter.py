"""A spam filter from a folder that holds `ham/` and `spam/`, each with `.txt` files.

python examples/10_spam_filter.py FOLDER
"""

import re
import sys
from pathlib import Path

import chardet
import numpy as np

import tallybayes as tb

HELD_OUT, REPEATS = 10, 100


def read(path):
    data = path.read_bytes()
    return data.decode(chardet.detect(data)["encoding"] or "utf-8", errors="replace")


def words(text):
    return [word.lower() for word in re.split(r"\W+", text) if len(word) >= 3]


if len(sys.argv) != 2:
    sys.exit(__doc__)
paths = [path for name in ("ham", "spam") for path in sorted(Path(sys.argv[1], name).glob("*.txt"))]
messages, labels = list(map(read, paths)), [path.parent.name for path in paths]
if len(set(labels)) < 2 or len(paths) <= HELD_OUT:
    sys.exit(f"{sys.argv[1]} needs ham/ and spam/, with more than {HELD_OUT} .txt files in all.")

errors = {}
for name, events in [("presence", "presence"), ("counts", "multinomial")]:
    model = tb.NaiveBayes(tb.Text(tokenizer=words, event_model=events), alpha=1)
    rates = errors[name] = [
        tb.cross_validate(model, messages, labels, HELD_OUT / len(paths), seed).error
        for seed in range(REPEATS)
    ]
    print(
        f"By {name}: an error rate of {rates[0]:.0%} in the first draw, "
        f"and {np.mean(rates):.1%} ± {np.std(rates):.1%} over {REPEATS}"
    )
print(model.fit(messages, labels).explain(messages[-1:])[0])
