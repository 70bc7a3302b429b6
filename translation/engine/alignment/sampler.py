"""Word alignment in one direction, by collapsed Gibbs sampling.

The model is that of Östling and Tiedemann (2016): each emitted word picks one given word, or none,
by a lexicon with a sparse prior, then also by an HMM over jumps, then also by fertility. Several
chains run, and their late samples vote.
"""

from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.kernels.jit import as_int, inline, kernel

MAX_LENGTH = 250
UNLINKED = 254  # links are stored as bytes
_UNSAMPLED = 255
_LEXICON, _JUMPS, _FERTILITY = range(3)  # the stages, each adding a part of the model

_LEXICON_PRIOR = 0.001
_UNLINKED_SHARE = 0.05
_MAX_FERTILITY = 8
_FERTILITY_PRIOR = 4.0
# Pseudo-counts that favour moving on by one word, which is all that ten sentences have to go by.
_JUMP_PRIOR = 0.5 + 200 * 0.4 ** np.abs(np.arange(-MAX_LENGTH - 1, MAX_LENGTH + 2) - 1)
_NO_JUMP = MAX_LENGTH + 1  # the index of a jump of 0


class Direction(NamedTuple):
    given: Ints
    given_starts: Ints
    emitted: Ints
    emitted_starts: Ints
    cells: Ints  # for each sentence, a source-by-target matrix of word pair ids
    cell_starts: Ints
    given_is_source: bool


class Counts(NamedTuple):
    """How often words are linked. These start from the prior, if there is one."""

    pairs: Floats
    given: Floats
    unlinked: Floats  # by emitted word, and then their total
    smoothing: float  # the lexicon's prior, summed over the emitted vocabulary

    def copy(self) -> "Counts":
        return Counts(self.pairs.copy(), self.given.copy(), self.unlinked.copy(), self.smoothing)


class _Chain(NamedTuple):
    links: Ints  # by emitted token
    fertilities: Ints  # by given token
    fertility_counts: Ints  # by given word and fertility
    jump_counts: Floats
    weights: Floats  # scratch: each given position's factors that ignore the emitted word
    cumulative: Floats  # scratch


def blank_counts(pair_count: int, given: Text, emitted: Text) -> Counts:
    sizes = pair_count, len(given.vocabulary), len(emitted.vocabulary) + 1
    pairs, totals, unlinked = (np.zeros(size, np.float32) for size in sizes)
    return Counts(pairs, totals, unlinked, _LEXICON_PRIOR * len(emitted.vocabulary))


def sample(direction: Direction, prior: Counts, chains: int, sweeps: int, seed: int) -> Ints:
    """Align each emitted token: return the place of its given word in the sentence, or UNLINKED."""
    random = np.random.default_rng(seed)
    warm_up, voting = max(2, sweeps // 4), min(12, max(5, sweeps // 2))
    stages = [_LEXICON] * warm_up + [_JUMPS] * warm_up + [_FERTILITY] * sweeps
    votes = np.empty((chains * voting, len(direction.emitted)), np.uint8)
    for number in range(chains):
        counts, chain = prior.copy(), _new_chain(direction, len(prior.given))
        for sweep, stage in enumerate(stages):
            jumps = chain.jump_counts + _JUMP_PRIOR
            overall = chain.fertility_counts.sum(axis=0) + 0.5 ** np.arange(_MAX_FERTILITY + 1)
            chain.jump_counts[:] = 0
            draws = random.random(len(direction.emitted), np.float32)
            shared = _FERTILITY_PRIOR * overall / overall.sum()
            _sweep(direction, counts, chain, stage, jumps / jumps.sum(), shared, draws)
            votes[number * voting + sweep % voting] = chain.links
        del counts  # or the next chain's copy would stand beside it
    links = np.empty(len(direction.emitted), np.uint8)
    _elect(votes, np.zeros(256, np.int32), links)
    return links


def _new_chain(direction: Direction, vocabulary_size: int) -> _Chain:
    fertility_counts = np.zeros((vocabulary_size, _MAX_FERTILITY + 1), np.int32)
    fertility_counts[:, 0] = np.bincount(direction.given, minlength=vocabulary_size)
    return _Chain(
        np.full(len(direction.emitted), _UNSAMPLED, np.uint8),
        np.zeros(len(direction.given), np.uint8),
        fertility_counts,
        np.zeros(len(_JUMP_PRIOR)),
        np.zeros(MAX_LENGTH),
        np.zeros(MAX_LENGTH),
    )


@kernel
def _sweep(
    text: Direction,
    counts: Counts,
    chain: _Chain,
    stage: int,
    jumps: Floats,
    shared_fertility: Floats,
    draws: Floats,
) -> None:
    """Resample every link once, given all the others."""
    for sentence in range(len(text.given_starts) - 1):
        first, last = text.given_starts[sentence], text.given_starts[sentence + 1]
        begin, end = text.emitted_starts[sentence], text.emitted_starts[sentence + 1]
        size, length = last - first, end - begin
        given_stride, emitted_stride = (length, 1) if text.given_is_source else (1, size)
        _count_fertilities(text, chain, first, last, -1)
        for i in range(size):
            chain.weights[i] = _weight(text, counts, chain, shared_fertility, stage, first + i)
        previous = -1
        for token in range(begin, end):
            column = text.cell_starts[sentence] + (token - begin) * emitted_stride
            word, link = text.emitted[token], as_int(chain.links[token])
            if link != _UNSAMPLED:
                _count_link(
                    text, counts, chain, first, column + link * given_stride, word, link, -1
                )
            if link < UNLINKED:
                chain.weights[link] = _weight(
                    text, counts, chain, shared_fertility, stage, first + link
                )
            following = _next_link(chain.links, token + 1, end, size)

            total = 0.0
            diagonal = (token - begin + 0.5) / length
            for i in range(size):
                if stage == _LEXICON:
                    position = 3 / (size * (1 + 5 * abs((i + 0.5) / size - diagonal)) ** 2)
                else:
                    position = jumps[_NO_JUMP + i - previous] * jumps[_NO_JUMP + following - i]
                lexical = counts.pairs[text.cells[column + i * given_stride]] + _LEXICON_PRIOR
                total += lexical * chain.weights[i] * position
                chain.cumulative[i] = total
            unlinked = _UNLINKED_SHARE * (counts.unlinked[word] + _LEXICON_PRIOR)
            unlinked /= counts.unlinked[-1] + counts.smoothing
            if stage != _LEXICON:
                unlinked *= jumps[_NO_JUMP + following - previous]

            threshold = draws[token] * (total + unlinked)
            link = as_int(0)
            for i in range(size):
                link += chain.cumulative[i] <= threshold
            if link == size:
                link = as_int(UNLINKED)
            chain.links[token] = link
            _count_link(text, counts, chain, first, column + link * given_stride, word, link, 1)
            if link != UNLINKED:
                chain.weights[link] = _weight(
                    text, counts, chain, shared_fertility, stage, first + link
                )
                chain.jump_counts[_NO_JUMP + link - previous] += 1
                previous = link
        chain.jump_counts[_NO_JUMP + size - previous] += 1
        _count_fertilities(text, chain, first, last, 1)


@inline
def _next_link(links: Ints, token: int, end: int, size: int) -> int:
    for later in range(token, end):
        if links[later] < UNLINKED:
            return as_int(links[later])
    return size


@inline
def _count_fertilities(text: Direction, chain: _Chain, first: int, last: int, change: int) -> None:
    for token in range(first, last):
        fertility = min(chain.fertilities[token], _MAX_FERTILITY)
        chain.fertility_counts[text.given[token], fertility] += change


@inline
def _count_link(
    text: Direction,
    counts: Counts,
    chain: _Chain,
    first: int,
    cell: int,
    word: int,
    link: int,
    change: int,
) -> None:
    if link == UNLINKED:
        counts.unlinked[word] += change
        counts.unlinked[-1] += change
    else:
        counts.pairs[text.cells[cell]] += change
        counts.given[text.given[first + link]] += change
        chain.fertilities[first + link] += change


@inline
def _weight(
    text: Direction, counts: Counts, chain: _Chain, shared: Floats, stage: int, token: int
) -> float:
    """The lexicon's denominator for a given token, times the odds of its taking one more link."""
    word = text.given[token]
    weight: float = 1 / (counts.given[word] + counts.smoothing)
    if stage == _FERTILITY:
        now = min(chain.fertilities[token], _MAX_FERTILITY - 1)
        weight *= chain.fertility_counts[word, now + 1] + shared[now + 1]
        weight /= chain.fertility_counts[word, now] + shared[now]
    return weight


@kernel
def _elect(votes: Ints, tally: Ints, links: Ints) -> None:
    for token in range(len(links)):
        winner = votes[0, token]
        for voter in range(len(votes)):
            tally[votes[voter, token]] += 1
            if tally[votes[voter, token]] > tally[winner]:
                winner = votes[voter, token]
        for voter in range(len(votes)):
            tally[votes[voter, token]] = 0
        links[token] = winner
