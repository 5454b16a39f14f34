"""From strings to numbered features, with no Python object per token.

    strings -> tokens -> features (tokens and n-grams) -> numbers in a vocabulary

Tokens, features and vocabularies are all `Spans`: stretches of one UTF-8 buffer.
"""
