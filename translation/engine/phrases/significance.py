"""Significance pruning (Johnson et al. 2007), at their threshold α + ε.

A pair stays if Fisher's exact test finds that its phrases share more sentence pairs than chance
explains, and more surely so than for two phrases that each occur once, together.
"""

import math
from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Bitext, Text
from translation.engine.kernels.arrays import Flags, Ints, Keys
from translation.engine.kernels.hashing import EMPTY_PHRASE, extend
from translation.engine.kernels.jit import inline, kernel
from translation.engine.phrases.extraction import MAX_PHRASE_LENGTH, PairCounts

_EPSILON = 1e-3


class _Occurrences(NamedTuple):
    """The sentences that each phrase of a text is in, sorted by phrase and then by sentence."""

    keys: Keys
    sentences: Ints

    @classmethod
    def of(cls, text: Text) -> "_Occurrences":
        words = text.vocabulary.keys[text.words]
        sentence = text.sentence_numbers
        phrases, keys, sentences = np.full(len(words), EMPTY_PHRASE), [], []
        for extra in range(min(MAX_PHRASE_LENGTH, len(words))):
            phrases = extend(phrases[: len(words) - extra], words[extra:])
            starts = np.flatnonzero(sentence[extra:] == sentence[: len(phrases)])
            keys.append(phrases[starts])
            sentences.append(sentence[starts])
        order = np.argsort(np.concatenate(keys), kind="stable")
        found = cls(np.concatenate(keys)[order], np.concatenate(sentences)[order])
        new = np.ones(len(order), bool)
        new[1:] = (found.keys[1:] != found.keys[:-1]) | (
            found.sentences[1:] != found.sentences[:-1]
        )
        return cls(found.keys[new], found.sentences[new])

    def bounds(self, keys: Keys) -> Ints:
        distinct, ids = np.unique(keys, return_inverse=True)
        first, end = self.keys.searchsorted(distinct), self.keys.searchsorted(distinct, "right")
        return np.column_stack((first, end))[ids]


class SignificanceTest:
    def __init__(self, bitext: Bitext) -> None:
        self._sides = _Occurrences.of(bitext.source), _Occurrences.of(bitext.target)
        self._size = len(bitext.source)

    def __call__(self, counts: PairCounts) -> Flags:
        source, target = self._sides
        bounds = source.bounds(counts.source_keys), target.bounds(counts.target_keys)
        keep = np.empty(len(counts.pairs), np.bool_)
        _test(source.sentences, target.sentences, *bounds, self._size, keep)
        return keep


@kernel
def _test(
    source: Ints, target: Ints, source_bounds: Ints, target_bounds: Ints, size: int, keep: Flags
) -> None:
    threshold = math.exp(-_EPSILON) / size
    for pair in range(len(keep)):
        few = source[source_bounds[pair, 0] : source_bounds[pair, 1]]
        many = target[target_bounds[pair, 0] : target_bounds[pair, 1]]
        if len(few) > len(many):
            few, many = many, few
        keep[pair] = _p_value(_shared(few, many), len(few), len(many), size) < threshold


@inline
def _shared(few: Ints, many: Ints) -> int:
    count = low = 0
    for sentence in few:
        high = len(many)
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if many[middle] < sentence else (low, middle)
        count += low < len(many) and many[low] == sentence
    return count


@inline
def _p_value(shared: int, few: int, many: int, size: int) -> float:
    """The upper tail of the hypergeometric distribution."""
    if shared * size <= few * many:
        return 1.0  # no more than expected, and the first terms might underflow
    ways = _log_choose(many, shared) + _log_choose(size - many, few - shared)
    total = term = math.exp(ways - _log_choose(size, few))
    for k in range(shared, few):
        term *= (few - k) * (many - k) / ((k + 1) * (size - few - many + k + 1))
        total += term
        if term <= 1e-9 * total:
            break
    return total


@inline
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
