"""The compiled tokenizer, against a few lines of plain Python."""

import random
import unicodedata
from collections import Counter

import pytest

from tallybayes.text.tokenizer import Tokenizer

NO_SPACES = [
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3005", "\u3007"),
    ("\u3040", "\u312f"),
    ("\u31f0", "\u31ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\uf900", "\ufaff"),
    ("\U00020000", "\U0003ffff"),
]
INVISIBLE = {0xAD, 0x2060, 0xFEFF, *range(0x200C, 0x2010), *range(0xFE00, 0xFE10)}
INVISIBLE |= set(range(0xE0100, 0xE01F0))


def stands_alone(character):
    return any(first <= character <= last for first, last in NO_SPACES)


def plain_tokens(text):
    """[token, whether it touches the one before]"""
    text = unicodedata.normalize("NFKD", "".join(c for c in text if ord(c) not in INVISIBLE))
    tokens, inside = [], False
    for character in unicodedata.normalize("NFC", text.casefold()):
        if unicodedata.category(character).startswith("M"):
            if inside:
                tokens[-1][0] += character
        elif not (character.isalnum() or character == "_"):
            inside = False
        elif inside and not stands_alone(character) and not stands_alone(tokens[-1][0][0]):
            tokens[-1][0] += character
        else:
            tokens.append([character, inside])
            inside = True
    return tokens


def plain_features(text, ngrams):
    tokens = plain_tokens(text)
    for end, (_, touches) in enumerate(tokens, 1):
        for start in range(max(0, end - max(ngrams, 1 + touches)), end):
            yield "".join(" " * (not joined) + each for each, joined in tokens[start:end]).lstrip()


def features(texts, **options):
    found = Tokenizer(**options).features(texts)
    strings = found.spans.strings()
    return [strings[start:end] for start, end in zip(found.offsets, found.offsets[1:])]  # noqa: B905


def arbitrary_text(draw):
    ranges = [(0, 128), (97, 123), (32, 33), (0, 0x800), (0x300, 0x370), (0xE00, 0xE60)]
    ranges += [(0x2000, 0x3100), (0x4E00, 0x4E10), (0, 0x10000), (0x10000, 0x30000), (0, 0x110000)]
    chosen = draw.sample(ranges, draw.randint(1, 4))
    return "".join(chr(draw.randrange(*draw.choice(chosen))) for _ in range(draw.randrange(50)))


@pytest.mark.parametrize("ngrams", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_arbitrary_unicode_gives_the_features_of_plain_python(seed, ngrams):
    draw = random.Random(seed)
    texts = [arbitrary_text(draw) for _ in range(600)]
    for text, found in zip(texts, features(texts, ngrams=ngrams), strict=True):
        assert Counter(found) == Counter(plain_features(text, ngrams)), ascii(text)


def test_a_document_gives_the_same_features_whatever_is_beside_it():
    draw = random.Random(0)
    texts = [arbitrary_text(draw) for _ in range(200)]
    assert features(texts) == [features([text])[0] for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't e-mail x_9@Z.com!", "don t e mail x_9 z com"),
        ("ＦＲＥＥ ﬁne Straße ΟΔΟΣ οδος", "free fine strasse οδοσ οδοσ"),
        ("cafe\u0301 CAFÉ", "café café"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("كَتَبَ الولد", "كَتَبَ الولد"),
        ("Tie\u0302\u0301ng VIỆT", "tiếng việt"),
        ("hy\xadphen\ufeff ❤\ufe0f \ud800lone\x00zero", "hyphen lone zero"),
        ("免费领取优惠券", "免 费 免费 领 费领 取 领取 优 取优 惠 优惠 券 惠券"),
        ("好，T恤", "好 t 恤 t恤"),
        ("ｶﾞｽです", "ガ ス ガス で スで す です"),
        ("ที่นี่", "ที่ นี่ ที่นี่"),
    ],
    ids=ascii,
)
def test_scripts(text, expected):
    assert features([text]) == [expected.split()]


def test_the_shortest_token_is_in_characters_and_spares_scripts_without_spaces():
    assert features(["é éé ééé 中文"], min_length=3) == [["ééé", "中", "文", "中文"]]


def test_ngrams_pass_over_stop_words_but_not_into_the_next_document():
    found = features(
        ["THE cat doesn't sit", None, "a mat"], ngrams=2, stop_words=("The", "doesn't")
    )
    assert found == [["cat", "sit", "cat sit"], [], ["a", "mat", "a mat"]]


def test_a_stop_word_of_two_characters_leaves_each_character():
    assert features(["我们的书"], stop_words=("我们", "的")) == [["我", "们", "书"]]


def test_the_tokens_of_a_users_tokenizer_are_used_as_they_are():
    found = features(["A|b.c||中文", ""], ngrams=2, split=lambda text: text.split("|"))
    assert found == [["A", "b.c", "A b.c", "中文", "b.c 中文"], []]


def test_long_text_is_normalised_like_short_text():
    assert features(["Cafe\u0301s " * 1000]) == [["cafés"] * 1000]
    assert len(features(["a" + "\u0301\u0323" * 100_000 + " b"])[0]) == 2
