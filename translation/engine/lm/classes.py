"""Clusters the words of a text into classes, by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class under which the text's class bigrams are likeliest.
"""

from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Floats, Ints, offsets
from translation.engine.kernels.jit import inline, kernel

CLASSES = 100
_RARE, _BOUNDARY, _FIRST_FREE = range(3)  # words seen once stand for those never seen
_SWEEPS = 5
_TABLED = 1 << 16


class _Neighbours(NamedTuple):
    """For each word, the other words that stand on one side of it, and how often."""

    starts: Ints
    words: Ints
    counts: Ints


class _State(NamedTuple):
    classes: Ints  # by word
    bigrams: Ints  # by class and class
    sizes: Ints  # occurrences, by class
    before: Ints  # scratch: how often each class precedes the word in hand
    after: Ints
    gains: Floats
    x_log_x: Floats


def induce(text: Text, count: int = CLASSES) -> dict[str, str]:
    """Name the class of each word. Words seen only once are left out."""
    size = len(text.vocabulary)
    stream = np.insert(text.words.astype(np.int64), text.starts, size)  # the last id is a boundary
    pairs, counts = np.unique(stream[:-1] << 32 | stream[1:], return_counts=True)
    first, second = pairs >> 32, pairs & 0xFFFFFFFF
    frequencies = np.bincount(first, counts, size + 1).astype(np.int64)
    movable = np.argsort(-frequencies[:size], kind="stable")[: (frequencies[:size] > 1).sum()]
    classes = np.append(np.full(size, _RARE), _BOUNDARY)
    classes[movable] = np.minimum(np.arange(len(movable)) + _FIRST_FREE, count - 1)

    bigrams = np.zeros((count, count), np.int64)
    np.add.at(bigrams, (classes[first], classes[second]), counts)
    numbers = np.arange(_TABLED, dtype=np.float64)
    before, after = np.zeros((2, count), np.int64)
    x_log_x = numbers * np.log(np.maximum(numbers, 1))
    state = _State(classes, bigrams, bigrams.sum(axis=1), before, after, np.zeros(count), x_log_x)
    other = first != second
    repeats = np.bincount(first[~other], counts[~other], size + 1).astype(np.int64)
    left, right = (
        _neighbours(own[other], theirs[other], counts[other], size + 1)
        for own, theirs in ((second, first), (first, second))
    )
    for _ in range(_SWEEPS):
        _sweep(movable, frequencies, repeats, left, right, state)
    spellings = text.vocabulary.spellings
    return {spellings[word]: f"c{classes[word]}" for word in movable.tolist()}


def _neighbours(own: Ints, theirs: Ints, counts: Ints, size: int) -> _Neighbours:
    order = np.argsort(own, kind="stable")
    return _Neighbours(offsets(np.bincount(own, minlength=size)), theirs[order], counts[order])


@kernel
def _sweep(
    words: Ints, frequencies: Ints, repeats: Ints, left: _Neighbours, right: _Neighbours, s: _State
) -> None:
    for word in words:
        _tally(left, word, s.classes, s.before)
        _tally(right, word, s.classes, s.after)
        _shift(s, s.classes[word], frequencies[word], repeats[word], -1)
        s.classes[word] = _best_class(s, frequencies[word], repeats[word])
        _shift(s, s.classes[word], frequencies[word], repeats[word], 1)


@inline
def _tally(side: _Neighbours, word: int, classes: Ints, totals: Ints) -> None:
    totals[:] = 0
    for i in range(side.starts[word], side.starts[word + 1]):
        totals[classes[side.words[i]]] += side.counts[i]


@inline
def _shift(s: _State, own: int, frequency: int, repeats: int, sign: int) -> None:
    """Put the word in hand into a class, or take it out."""
    for other in range(len(s.sizes)):
        s.bigrams[other, own] += sign * s.before[other]
        s.bigrams[own, other] += sign * s.after[other]
    s.bigrams[own, own] += sign * repeats
    s.sizes[own] += sign * frequency


@inline
def _growth(s: _State, count: int, added: int) -> float:
    """Compute how much x log x grows, which is the form of every term of the likelihood."""
    total = count + added
    if total < _TABLED:
        return float(s.x_log_x[total] - s.x_log_x[count])
    return float(total * np.log(total) - count * np.log(max(count, 1)))


@inline
def _best_class(s: _State, frequency: int, repeats: int) -> int:
    for own in range(len(s.sizes)):
        inside = s.before[own] + s.after[own] + repeats
        s.gains[own] = _growth(s, s.bigrams[own, own], inside)
        s.gains[own] -= 2 * _growth(s, s.sizes[own], frequency)
    for other in range(len(s.sizes)):
        if s.before[other] or s.after[other]:
            for own in range(len(s.sizes)):
                if own != other:
                    s.gains[own] += _growth(s, s.bigrams[other, own], s.before[other])
                    s.gains[own] += _growth(s, s.bigrams[own, other], s.after[other])
    best = _FIRST_FREE
    for own in range(_FIRST_FREE, len(s.sizes)):
        if s.gains[own] > s.gains[best]:
            best = own
    return best
