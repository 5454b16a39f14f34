"""The evidence of text, from the very tokens that the library finds."""

import math
import re
import unicodedata
from bisect import bisect_left
from zlib import crc32

from tallybayes.export.python.scorer.predicting import add, cell, no_evidence, rule_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def words(
    row: "Any",
    column: "Any",
    tokenizer: "Any",
    vocabulary: "Any",
    once: bool,
    idf: "Any",
    evidence: "Any",
    zeros: "Any",
    is_relative: bool,
) -> "list[float]":
    """Each known word adds its weights, times its amount in the document."""
    text = cell(row, column)
    if text is None:
        return no_evidence()
    amounts: dict[int, float] = {}
    for word in features_of(str(text), **tokenizer):
        number = number_of(word.encode(errors="surrogatepass"), *vocabulary)
        if number is not None:
            amounts[number] = 1 if once else amounts.get(number, 0) + 1
    if idf:
        length = math.hypot(*(idf[number] for number in amounts))
        amounts = {number: idf[number] / length for number in amounts}
    scores = weighed(amounts, **evidence)
    return rule_out(scores, weighed(amounts, **zeros), is_relative) if zeros else scores


def number_of(word: bytes, hashes: "Any", bounds: "Any", spellings: "Any") -> "int | None":
    """Find a word among the known ones, which lie end to end in the order of their hashes."""
    own = crc32(word)
    at = bisect_left(hashes, own)
    while at < len(hashes) and hashes[at] == own:
        if bytes(spellings[bounds[at] : bounds[at + 1]]) == word:
            return at
        at += 1
    return None


def weighed(
    amounts: "Any",
    starts: "Any",
    labels: "Any",
    weights: "Any",
    word_weights: "Any",
    sets: "Any",
    per_token: "Any",
    constant: "Any",
) -> "list[float]":
    scores = list(constant)
    set_totals = [0.0] * len(per_token)
    for number, amount in amounts.items():
        if word_weights:
            amount *= word_weights[number]
        set_totals[sets[number] if sets else 0] += amount
        for at in range(starts[number], starts[number + 1]):
            scores[labels[at]] += amount * weights[at]
    for own, total in enumerate(set_totals):
        add(scores, per_token[own], total)
    return scores


def features_of(
    text: str, ngrams: int, min_length: int, stop_words: "set[str]", version: int, alphabet: "Any"
) -> "list[str]":
    """The tokens, and their runs. Two tokens that touch are a run even when `ngrams` is 1.

    Version 2 takes symbols for tokens too, and adds affixes.
    """
    text = normalised(text, **alphabet["normaliser"])
    kinds = "".join(kind_of(each, alphabet["without_spaces"], alphabet["emoji"]) for each in text)
    tokens: list[str] = []
    features: list[str] = []
    runs: list[str] = []  # those that end with the latest token, from the shortest up
    latest_end = -1
    for match in re.finditer("w[wm]*|sm*" if version == 1 else "w[wm]*|[sp]m*", kinds):
        token = text[match.start() : match.end()]
        if token in stop_words or (len(token) < min_length and match[0][0] != "s"):
            continue
        touches, latest_end = match.start() == latest_end, match.end()
        before = runs[: max(ngrams - 1, touches)]
        runs = [token, *(run + ("" if touches else " ") + token for run in before)]
        tokens.append(token)
        features += runs
    features = [feature for feature in features if feature not in stop_words]
    return features if version == 1 else features + affixes_of(tokens)


def affixes_of(tokens: "list[str]") -> "list[str]":
    """The first four characters of each token, and the tokens at the document's edges."""
    prefixes = [token[:4] + "\N{HORIZONTAL ELLIPSIS}" for token in tokens if len(token) >= 4]
    return [f"START {tokens[0]}", *prefixes, f"{tokens[-1]} END"] if tokens else []


def normalised(text: str, invisible: str, dotted_i: str, stretch: str) -> str:
    """Return text in NFKC with its case folded, by stretches, as a run of marks is quadratic."""
    stretches = re.findall(stretch, re.sub(invisible, "", text))
    folded = (unicodedata.normalize("NFKD", each).casefold() for each in stretches)
    return "".join(unicodedata.normalize("NFC", each.replace(dotted_i, "i")) for each in folded)


def kind_of(letter: str, without_spaces: "Any", emoji: "Any") -> str:
    """w: part of a word; s: of a script without spaces; m: a mark; p: punctuation or a symbol."""
    if letter.isalnum() or letter == "_":
        return "s" if any(low <= ord(letter) <= high for low, high in without_spaces) else "w"
    category = unicodedata.category(letter)[0]
    if category in "PS" or emoji[0] <= ord(letter) <= emoji[1]:
        return "p"
    return "m" if category == "M" else " "
