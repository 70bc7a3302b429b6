"""Learns from tokenised text how its words and quotation marks are usually written."""

from collections import Counter, defaultdict
from itertools import islice

import numpy as np

from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Flags, heaviest
from translation.engine.text.casing import Casing, fold
from translation.engine.text.detokeniser import opening_quotes
from translation.engine.text.tokeniser import DOUBLE_QUOTES

_QUOTED_SENTENCES = 2000  # enough to see which marks a text uses


def learn_casing(text: Text) -> Casing:
    spellings = text.vocabulary.spellings
    folded = Text.of([fold(word)] for word in spellings)
    forms = [word.replace("’", "'") for word in spellings]
    telling = _telling(text)

    # A form such as NATO or iPhone tells wherever it stands, so it settles words with no other use.
    unusual = np.array(
        [not word[1:].islower() and any(map(str.isupper, word[1:])) for word in spellings], bool
    )
    counts = np.bincount(text.words[telling], minlength=len(spellings)) + 0.5 * unusual
    usual = heaviest(folded.words, counts)
    words = {fold(forms[word]): forms[word] for word in usual[counts[usual] > 0].tolist()}
    words = {key: form for key, form in words.items() if form.upper() != form.lower()}

    seconds = np.flatnonzero(telling[1:] & telling[:-1]) + 1
    keys = text.words[seconds - 1].astype(np.int64) * len(spellings) + text.words[seconds]
    keys, pair_counts = np.unique(keys, return_counts=True)
    pairs = np.column_stack(np.divmod(keys, max(1, len(spellings))))
    ids = folded.words[pairs].astype(np.int64)
    best = heaviest(ids[:, 0] * len(spellings) + ids[:, 1], pair_counts)
    odd = best[(usual[ids[best]] != pairs[best]).any(axis=1) & (pair_counts[best] > 1)]
    written = [f"{forms[first]} {forms[second]}" for first, second in pairs[odd].tolist()]
    return Casing(words, {fold(pair): pair for pair in written}, _marks(text))


def _telling(text: Text) -> Flags:
    """The words whose case is their own: not first in a sentence or quotation, nor in a title."""
    spellings = text.vocabulary.spellings
    capital = np.array([word[0].isupper() for word in spellings], bool)
    small = np.array([word[0].islower() for word in spellings], bool)
    inside = np.array([word[-1].isalnum() or word == "," for word in spellings], bool)
    prose = text.per_sentence(small[text.words]) >= text.per_sentence(capital[text.words])
    telling: Flags = np.repeat(prose, text.lengths) & (capital | small)[text.words]
    telling[1:] &= inside[text.words[:-1]]
    telling[text.starts[:-1][text.lengths > 0]] = False
    return telling


def _marks(text: Text) -> dict[str, str]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    spellings = text.vocabulary.spellings
    for word, count in zip(spellings, text.frequencies.tolist(), strict=True):
        for mark in "'’":
            if len(word) > 1 and mark in word:
                seen["apostrophe"][mark] += count
    is_quote = np.array([len(word) == 1 and word in DOUBLE_QUOTES for word in spellings], bool)
    quoting = text.select(text.per_sentence(is_quote[text.words]) > 1)
    for tokens in islice(quoting, _QUOTED_SENTENCES):
        for i, opens in opening_quotes(tokens).items():
            if tokens[i] in DOUBLE_QUOTES:
                seen["opening" if opens else "closing"][tokens[i]] += 1
    return {role: marks.most_common(1)[0][0] for role, marks in seen.items()}
