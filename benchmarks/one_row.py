"""One row of adult, as a web service scores it: python benchmarks/one_row.py DATA

Boosting gets its row ready made: as a frame, and as an array in which categories are codes.
"""

import sys
from pathlib import Path

import pandas as pd
from measure import duration, machine, print_header, print_row, race
from sklearn.ensemble import HistGradientBoostingClassifier

import tallybayes as tb

if __name__ == "__main__":
    adult = pd.read_csv(Path(sys.argv[1], "tables", "adult.csv.gz"))
    X, y = adult.drop(columns=["fold", "target"]), adult["target"]
    words = X.select_dtypes(exclude="number").columns
    frame = X.astype(dict.fromkeys(words, "category"))
    codes = frame.assign(**{name: frame[name].cat.codes for name in words}).to_numpy(float)
    mine, row = tb.AutoBayes().fit(X, y), X.iloc[0].to_dict()

    print(machine())
    print_header("Boosting's row", "Boosting", "AutoBayes, from a dict", "Ratio")
    for title, rows in (("a frame", frame), ("an array of codes", codes)):
        peer = HistGradientBoostingClassifier(
            categorical_features=X.columns.isin(words), random_state=0
        )
        peer.fit(rows, y)
        first = rows[:1]
        theirs, ours = race(
            lambda peer=peer, first=first: peer.predict_proba(first),
            lambda: mine.predict_proba([row]),
        )
        print_row([title, duration(theirs), duration(ours), f"**{theirs / ours:.0f}x**"])
