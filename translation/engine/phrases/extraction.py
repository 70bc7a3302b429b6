"""Extracts and counts the phrase pairs that agree with the links of an aligned text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import (
    Floats,
    Ints,
    Keys,
    Records,
    heaviest,
    offsets,
    run_starts,
)
from translation.engine.kernels.hashing import EMPTY_PHRASE, extend
from translation.engine.kernels.jit import inline, kernel
from translation.engine.phrases.table import (
    DISCONTINUOUS,
    MONOTONE,
    ORIENTATIONS,
    PAIR,
    SWAP,
    side_keys,
)

MAX_PHRASE_LENGTH = 7
_PART_SIZE = 250_000  # source tokens, which give about five pairs each
_UNLINKED_LOW = np.iinfo(np.int32).max


class PairCounts(NamedTuple):
    pairs: Records
    orientations: Floats  # how often each pair was seen in each of the six orientations
    source_keys: Keys
    target_keys: Keys

    @classmethod
    def of(cls, bitext: Bitext, pairs: Records, orientations: Floats) -> "PairCounts":
        keys = side_keys(bitext, pairs, "source"), side_keys(bitext, pairs, "target")
        return cls(pairs, orientations, *keys)

    def take(self, rows: Ints) -> "PairCounts":
        pairs, orientations = self.pairs.take(rows), self.orientations.take(rows, axis=0)
        return PairCounts(pairs, orientations, self.source_keys[rows], self.target_keys[rows])


class _Grid(NamedTuple):
    """The links of a Bitext, indexed from both sides."""

    links: Ints
    first_link: Ints  # by source token
    lowest_source: Ints  # by target token
    highest_source: Ints
    sentence: Ints  # by source token
    source_starts: Ints
    target_starts: Ints


class Extractor:
    def __init__(self, bitext: Bitext, weights: Floats | None = None) -> None:
        """With `weights`, the pairs of each sentence count as much as its weight."""
        source, target, links = self._bitext = bitext
        lowest = np.full(len(target.words), _UNLINKED_LOW, np.int32)
        highest = np.full(len(target.words), -1, np.int32)
        np.minimum.at(lowest, links[:, 1], links[:, 0])
        np.maximum.at(highest, links[:, 1], links[:, 0])
        first_link = offsets(np.bincount(links[:, 0], minlength=len(source.words)))
        sentence = source.sentence_numbers
        self._grid = _Grid(
            links, first_link, lowest, highest, sentence, source.starts, target.starts
        )
        self._weights = weights

    def parts(self) -> Sequence[Ints]:
        """Source positions in groups, such that one group yields all pairs of a source phrase."""
        source = self._bitext.source
        part_of_word = (offsets(source.frequencies)[:-1] // _PART_SIZE).astype(np.int16)
        part = part_of_word[source.words]
        positions = np.argsort(part, kind="stable")
        return np.split(positions, run_starts(part[positions])[1:])

    def count(self, positions: Ints | None = None) -> PairCounts:
        """The distinct pairs that start at these source positions, or at any."""
        if positions is None:
            positions = np.arange(len(self._bitext.source.words))
        capacity, used = 0, 8 * len(positions) + 1
        while used > capacity:
            capacity = used
            pairs, shapes = np.empty(capacity, PAIR), np.empty(capacity, np.uint64)
            seen = np.zeros((capacity, 2 * ORIENTATIONS), np.float32)
            used = _extract(self._grid, positions, pairs, shapes, seen)
        pairs, seen = pairs[:used], seen[:used]
        if self._weights is not None:
            pairs["count"] = self._weights[self._grid.sentence[pairs["source"]]]
            seen *= pairs["count"][:, None]
        return merge(PairCounts.of(self._bitext, pairs, seen), shapes[:used])


def merge(counts: PairCounts, shapes: Keys) -> PairCounts:
    """Sum the rows of each pair, and group the pairs by source phrase.

    `shapes` tells a pair's inner alignments apart. The pair keeps the most frequent one.
    """
    weights = counts.pairs["count"]
    pair_keys = extend(counts.source_keys, counts.target_keys)
    _, pair_ids = np.unique(pair_keys, return_inverse=True)
    chosen = np.empty(pair_ids.max(initial=-1) + 1, np.int64)
    chosen[pair_ids] = np.arange(len(pair_ids))
    repeats = np.flatnonzero(np.bincount(pair_ids)[pair_ids] > 1)
    _, variants = np.unique(extend(pair_keys[repeats], shapes[repeats]), return_inverse=True)
    best = repeats[heaviest(pair_ids[repeats], np.bincount(variants, weights[repeats])[variants])]
    chosen[pair_ids[best]] = best

    order = np.argsort(counts.source_keys[chosen], kind="stable")
    merged = counts.take(chosen[order])
    merged.pairs["count"] = np.bincount(pair_ids, weights)[order]
    for column in range(2 * ORIENTATIONS):
        merged.orientations[:, column] = np.bincount(pair_ids, counts.orientations[:, column])[
            order
        ]
    return merged


@kernel
def _extract(grid: _Grid, positions: Ints, pairs: Records, shapes: Keys, seen: Floats) -> int:
    """Write out the pairs and count them, even those that do not fit. Spans include both ends."""
    used = 0
    for start in positions:
        sentence = grid.sentence[start]
        begin, finish = grid.target_starts[sentence], grid.target_starts[sentence + 1]
        low, high = finish, begin - 1
        for end in range(start, min(start + MAX_PHRASE_LENGTH, grid.source_starts[sentence + 1])):
            for link in range(grid.first_link[end], grid.first_link[end + 1]):
                low, high = min(low, grid.links[link, 1]), max(high, grid.links[link, 1])
            if high - low >= MAX_PHRASE_LENGTH:
                break
            if high < low or not _is_closed(grid, start, end, low, high):
                continue
            # The target span may take in unlinked words on either side.
            for left in range(low, max(begin - 1, high - MAX_PHRASE_LENGTH), -1):
                if left < low and grid.highest_source[left] >= 0:
                    break
                for right in range(high, min(finish, left + MAX_PHRASE_LENGTH)):
                    if right > high and grid.highest_source[right] >= 0:
                        break
                    if used < len(pairs):
                        shapes[used] = _describe(grid, pairs[used], start, end, left, right)
                        before = _orientation(grid, sentence, start - 1, end + 1, left - 1)
                        after = _orientation(grid, sentence, end + 1, start - 1, right + 1)
                        seen[used, before] = seen[used, ORIENTATIONS + after] = 1
                    used += 1
    return used


@inline
def _is_closed(grid: _Grid, start: int, end: int, low: int, high: int) -> bool:
    """Whether no word of the target span links outside the source span."""
    closed = True
    for token in range(low, high + 1):
        closed &= grid.lowest_source[token] >= start and grid.highest_source[token] <= end
    return closed


@inline
def _describe(grid: _Grid, pair: Any, start: int, end: int, left: int, right: int) -> Any:
    """Fill in a pair, and return the key of its inner alignment."""
    pair.source, pair.source_length = start, end + 1 - start
    pair.target, pair.target_length = left, right + 1 - left
    pair.links, pair.link_count = (
        grid.first_link[start],
        grid.first_link[end + 1] - grid.first_link[start],
    )
    pair.count = 1
    shape = EMPTY_PHRASE
    for link in range(grid.first_link[start], grid.first_link[end + 1]):
        i, j = grid.links[link, 0] - start, grid.links[link, 1] - left
        shape = extend(shape, np.uint64(i * MAX_PHRASE_LENGTH + j))
    return shape


@inline
def _orientation(grid: _Grid, sentence: int, in_order: int, swapped: int, target: int) -> int:
    """Word-based orientation: which source neighbour the target neighbour is linked to."""
    monotone = _is_linked(grid, sentence, in_order, target)
    if monotone == _is_linked(grid, sentence, swapped, target):
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


@inline
def _is_linked(grid: _Grid, sentence: int, source: int, target: int) -> bool:
    """Tell whether two words are linked. The two sentences' starts count, as do their ends."""
    if source < grid.source_starts[sentence]:
        return bool(target < grid.target_starts[sentence])
    if source >= grid.source_starts[sentence + 1]:
        return bool(target >= grid.target_starts[sentence + 1])
    linked = False
    for link in range(grid.first_link[source], grid.first_link[source + 1]):
        linked |= grid.links[link, 1] == target
    return linked
