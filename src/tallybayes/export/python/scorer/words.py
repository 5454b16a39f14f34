"""The evidence of text, from the very tokens that the library finds."""

import math
import re
import unicodedata

from tallybayes.export.python.scorer.predicting import add, cell, no_evidence, rule_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def words(
    row: "Any",
    column: "Any",
    tokenizer: "Any",
    vocabulary: "dict[str, int]",
    once: bool,
    idf: "Any",
    table: "Any",
    zeros: "Any",
    is_relative: bool,
) -> "list[float]":
    """Each known word adds its weights, times its amount in the document."""
    text = cell(row, column)
    if text is None:
        return no_evidence()
    amounts: dict[int, float] = {}
    for word in features_of(str(text), **tokenizer):
        if word in vocabulary:
            amounts[vocabulary[word]] = 1 if once else amounts.get(vocabulary[word], 0) + 1
    if idf:
        length = math.hypot(*(idf[number] for number in amounts))
        amounts = {number: idf[number] / length for number in amounts}
    scores = weighed(amounts, **table)
    return rule_out(scores, weighed(amounts, **zeros), is_relative) if zeros else scores


def weighed(
    amounts: "Any", starts: "Any", labels: "Any", weights: "Any", per_token: "Any", constant: "Any"
) -> "list[float]":
    scores = list(constant)
    add(scores, per_token, sum(amounts.values()))
    for number, amount in amounts.items():
        for at in range(starts[number], starts[number + 1]):
            scores[labels[at]] += amount * weights[at]
    return scores


def features_of(
    text: str, ngrams: int, min_length: int, stop_words: "set[str]", alphabet: "Any"
) -> "list[str]":
    """The tokens, and their runs. Two tokens that touch are a run even when `ngrams` is 1."""
    text = normalised(text, alphabet["invisible"], alphabet["stretch"])
    kinds = "".join(kind_of(letter, alphabet["without_spaces"]) for letter in text)
    features: list[str] = []
    runs: list[str] = []  # those that end with the latest token, from the shortest up
    latest_end = -1
    for match in re.finditer("w[wm]*|sm*", kinds):
        token = text[match.start() : match.end()]
        if token in stop_words or (len(token) < min_length and match[0][0] == "w"):
            continue
        touches, latest_end = match.start() == latest_end, match.end()
        before = runs[: max(ngrams - 1, touches)]
        runs = [token, *(run + ("" if touches else " ") + token for run in before)]
        features += runs
    return [feature for feature in features if feature not in stop_words]


def normalised(text: str, invisible: str, stretch: str) -> str:
    """NFKC with the case folded. It goes by stretches, being quadratic in a run of marks."""
    stretches = re.findall(stretch, re.sub(invisible, "", text), re.DOTALL)
    folded = (unicodedata.normalize("NFKD", each).casefold() for each in stretches)
    return "".join(unicodedata.normalize("NFC", each) for each in folded)


def kind_of(letter: str, without_spaces: "Any") -> str:
    """Part of a word; a token by itself, in a script without spaces; a mark; or none of these."""
    if letter.isalnum() or letter == "_":
        return "s" if any(low <= ord(letter) <= high for low, high in without_spaces) else "w"
    return "m" if unicodedata.category(letter).startswith("M") else " "
