"""Estimates an interpolated modified Kneser-Ney language model from text.

The equations are those of Chen and Goodman (1998). Sentence markers and the unknown word are
treated as in KenLM's lmplz, whose models these equal.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Text, Vocabulary
from translation.engine.kernels.arrays import Flags, Floats, Ints, offsets
from translation.engine.lm.ngrams import BEGIN, END, MARKERS, NGRAM, NGrams

# For text too small or too regular to estimate discounts from, by count: 0, 1, 2, 3 or more.
FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


class _Order(NamedTuple):
    """The distinct n-grams of one length. Contexts and suffixes index the order below."""

    context: Ints
    word: Ints
    suffix: Ints
    frequency: Ints
    at_sentence_start: Flags


def estimate(text: Text, order: int) -> NGrams:
    seen = text.frequencies > 0
    spellings = [word for word, used in zip(text.vocabulary.spellings, seen, strict=True) if used]
    vocabulary = Vocabulary.of([*MARKERS, *spellings])
    ids = (np.cumsum(seen) - 1 + len(MARKERS)).astype(np.int32)
    orders = list(_count(*_with_markers(ids[text.words], text.starts), len(vocabulary), order))
    ends = np.concatenate(([0], offsets(np.array([len(level.word) for level in orders])))) + 1
    ends[0] = 0
    rows = np.zeros(ends[-1], NGRAM)

    lower: Floats = np.array([1 / (len(vocabulary) - 1)])  # uniform over all but <s>
    for n, level in enumerate(orders):
        counts = _adjusted_counts(level, orders[n + 1] if n + 1 < order else None)
        if n == 0:
            counts[BEGIN] = 0
        lower, backoff = _interpolate(level, counts, lower)
        contexts, ngrams = rows[ends[n] : ends[n + 1]], rows[ends[n + 1] : ends[n + 2]]
        contexts["backoff"] = np.log(backoff)
        ngrams["context"], ngrams["word"] = level.context + ends[n], level.word
        ngrams["probability"] = np.log(lower)
    rows["backoff"][0] = rows["probability"][1 + BEGIN] = 0
    return NGrams(vocabulary, rows, ends[1:])


def _with_markers(words: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """The words with <s> and </s> around each sentence, and each one's place in its sentence."""
    boundaries = np.repeat(starts, 2)[1:-1]
    marked = np.insert(words, boundaries, np.tile([BEGIN, END], len(starts) - 1))
    lengths = np.diff(starts) + 2
    return marked, (np.arange(len(marked)) - np.repeat(offsets(lengths)[:-1], lengths))


def _count(words: Ints, places: Ints, vocabulary_size: int, order: int) -> Iterator[_Order]:
    everyone, root = np.arange(vocabulary_size), np.zeros(vocabulary_size, np.int32)
    counts = np.bincount(words, minlength=vocabulary_size)
    yield _Order(root, everyone, root, counts, everyone == BEGIN)
    ending_here = words  # for each position, the n-gram that ends there
    for n in range(2, order + 1):
        positions = np.flatnonzero(places >= n - 1)
        pairs = ending_here[positions - 1].astype(np.int64) * vocabulary_size + words[positions]
        distinct, ids, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        example = np.empty(len(distinct), np.int64)
        example[ids] = positions
        context = (distinct // vocabulary_size).astype(np.int32)
        yield _Order(
            context, words[example], ending_here[example], counts, places[example] == n - 1
        )
        ending_here = np.zeros(len(words), np.int32)
        ending_here[positions] = ids


def _adjusted_counts(level: _Order, longer: _Order | None) -> Ints:
    """Below the top order, an n-gram counts once for each distinct word that precedes it."""
    if longer is None:
        return level.frequency.copy()
    preceding = np.bincount(longer.suffix, minlength=len(level.word))
    return np.where(level.at_sentence_start, level.frequency, preceding)


def _discounts(counts: Ints) -> Floats:
    """Estimate the discounts by Chen and Goodman's equation 26."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if not n[1:4].all():
        return FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * (n[1] / (n[1] + 2 * n[2])) * n[2:5] / n[1:4]
    return np.concatenate(([0.0], discounts)) if (discounts > 0).all() else FALLBACK_DISCOUNTS


def _interpolate(level: _Order, counts: Ints, lower: Floats) -> tuple[Floats, Floats]:
    """The probability of each n-gram, and the back-off weight of each context."""
    discount = _discounts(counts)[np.minimum(counts, 3)]
    total = np.bincount(level.context, counts, len(lower))
    spared = np.bincount(level.context, discount, len(lower))
    backoff = np.divide(spared, total, out=np.ones(len(lower)), where=total > 0)
    own = (counts - discount) / total[level.context]
    return own + backoff[level.context] * lower[level.suffix], backoff
