"""Translation options: the phrase pairs that match a sentence, scored as far as they can be
without knowing what comes before them, and the future costs that follow from those scores."""

from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, Keys, Record, Records
from translation.engine.kernels.hashing import EMPTY_PHRASE, extend, find
from translation.engine.kernels.jit import as_int, inline, kernel
from translation.engine.lm.automaton import ROOT, Automaton, step, word_id
from translation.engine.phrases.table import MONOTONE, ORIENTATIONS

MAX_SPAN = 20  # Moses looks up no longer source phrase either
UNKNOWN_WORD = -100.0  # the value of the unknown-word feature
PASSED_THROUGH = -1  # the table of an option that copies an unknown word

_BY_ORIENTATION = "f4", (ORIENTATIONS,)
OPTION = np.dtype(
    [
        ("score", "f4"),  # weighted: all but the language models and the order of phrases
        ("estimate", "f4"),  # with the language models' scores out of context
        ("before", *_BY_ORIENTATION),  # weighted reordering scores
        ("after", *_BY_ORIENTATION),
        ("words", "i4"),
        ("pair", "u4"),
        ("length", "i2"),
        ("start", "i2"),
        ("end", "i2"),
        ("table", "i2"),
    ]
)
WORD = np.dtype([("key", "u8"), ("id", "i8")])  # the id in its table, or else its source position
# A word as one language model sees it: its id, the state after it if the phrase had no context,
# and the score of the phrase's remaining words from that state.
LM_WORD = np.dtype([("id", "i4"), ("state", "i4"), ("rest", "f4")])
SPAN = np.dtype(
    [("first", "i4"), ("count", "i4"), ("before", *_BY_ORIENTATION), ("after", *_BY_ORIENTATION)]
)


class Weights(NamedTuple):
    reordering: Floats
    language_models: Floats
    distortion: float
    word: float
    phrase: float
    unknown: float


class Table(NamedTuple):
    """What the decoder reads of a phrase table."""

    number: int
    sources: Records
    pairs: Records
    scores: Floats
    reordering: Floats
    target_words: Ints
    target_keys: Keys
    weights: Floats
    limit: int
    # Where a source phrase has more pairs than the limit, the rows of its best ones, plus one,
    # filled in on first use. Threads that race here write the same values.
    shortlists: Ints


class Options(NamedTuple):
    found: Records  # in the order they were found
    ranked: Records  # by span, best first
    words: Records
    lm_words: Records  # by word and language model
    used: Ints  # how many options and words there are
    spans: Records  # by start and length
    future: Floats  # by start and end: an estimate of the best score for those words


def new_options(length: int, capacity: int, language_models: int) -> Options:
    words = 4 * capacity + 256  # room for the longest phrase
    return Options(
        np.empty(capacity + length, OPTION),
        np.empty(capacity + length, OPTION),
        np.empty(words + length, WORD),
        np.empty((words + length, language_models), LM_WORD),
        np.zeros(2, np.int64),
        np.zeros((length, MAX_SPAN + 1), SPAN),
        np.zeros((length + 1, length + 1), np.float64),
    )


@kernel
def collect(
    table: Table, lms: tuple[Automaton, ...], weights: Weights, source: Keys, options: Options
) -> bool:
    """Add a table's options for each span. Returns False if there was no room for them."""
    for start in range(len(source)):
        key = EMPTY_PHRASE
        for end in range(start + 1, min(len(source), start + MAX_SPAN) + 1):
            key = extend(key, source[end - 1])
            entry = table.sources[find(table.sources, key)]
            first, count = as_int(entry.first), as_int(entry.count)
            kept = min(count, table.limit)
            if options.used[0] + kept + 1 + len(source) > len(options.found):
                return False
            unranked = False
            for rank in range(kept if count > kept else 0):
                unranked |= table.shortlists[first + rank] == 0
            # Ranking tries every pair, and holds the best so far in the options' free space.
            for rank in range(count if unranked else 0):
                if not _describe(table, lms, weights, first + rank, options, min(rank, kept)):
                    return False
                _insert(options.found, options.used[0], options.used[0] + min(rank, kept))
            for rank in range(kept if unranked else 0):
                table.shortlists[first + rank] = options.found[options.used[0] + rank].pair + 1
            for rank in range(kept):
                pair = table.shortlists[first + rank] - 1 if count > kept else first + rank
                if not _describe(table, lms, weights, pair, options, 0):
                    return False
                _keep(options, start, end)
    return True


@inline
def _describe(
    table: Table,
    lms: tuple[Automaton, ...],
    weights: Weights,
    row: int,
    options: Options,
    offset: int,
) -> bool:
    """Write a pair's option into the free space, if there is room for its words."""
    pair, option = table.pairs[row], options.found[options.used[0] + offset]
    if options.used[1] + pair.target_length + len(options.spans) > len(options.words):
        return False
    option.table, option.pair = table.number, row
    option.words, option.length = options.used[1], pair.target_length
    for i in range(option.length):
        word = options.words[option.words + i]
        word.id = table.target_words[pair.target + i]
        word.key = table.target_keys[word.id]
    score = 0.0
    for feature in range(len(table.weights)):
        score += table.weights[feature] * table.scores[row, feature]
    for side in range(ORIENTATIONS):
        other = ORIENTATIONS + side
        option.before[side] = weights.reordering[side] * table.reordering[row, side]
        option.after[side] = weights.reordering[other] * table.reordering[row, other]
    _estimate(option, score, lms, weights, options)
    return True


@inline
def _estimate(
    option: Record, score: float, lms: tuple[Automaton, ...], weights: Weights, options: Options
) -> None:
    option.score = estimate = score + weights.phrase - weights.word * option.length
    for k in range(len(weights.language_models)):
        lm, state, total = lms[k], as_int(ROOT), 0.0
        for slot in range(option.words, option.words + option.length):
            word = options.lm_words[slot, k]
            word.id = word_id(lm, options.words[slot].key)
            probability, state = step(lm, state, word.id)
            total += probability
            word.state, word.rest = state, -total
        for slot in range(option.words, option.words + option.length):
            options.lm_words[slot, k].rest += total
        estimate += weights.language_models[k] * total
    option.estimate = estimate


@inline
def _keep(options: Options, start: int, end: int) -> None:
    """Make the option at the head of the free space permanent."""
    option = options.found[options.used[0]]
    option.start, option.end = start, end
    options.spans[start, end - start].count += 1
    options.used[0] += 1
    options.used[1] += option.length


@inline
def _insert(options: Records, first: int, last: int) -> None:
    """Move the last of some options to its place among the others, which are best first."""
    spare = len(options) - 1
    if last > first and options[last - 1].estimate < options[last].estimate:
        options[spare] = options[last]
        while last > first and options[last - 1].estimate < options[spare].estimate:
            options[last] = options[last - 1]
            last -= 1
        options[last] = options[spare]


@kernel
def prepare(
    lms: tuple[Automaton, ...], weights: Weights, source: Keys, keep: Ints, options: Options
) -> None:
    """Cover the unknown words, rank each span's options, and work out the future costs.

    `keep` says for each source word whether it is copied (1) or dropped (0) if unknown.
    """
    for start in range(len(source)):
        if options.spans[start, 1].count == 0:
            option = options.found[options.used[0]]
            option.table, option.words, option.length = PASSED_THROUGH, options.used[1], keep[start]
            options.words[option.words].key, options.words[option.words].id = source[start], start
            for side in range(ORIENTATIONS):
                option.before[side] = option.after[side] = 0
            _estimate(option, weights.unknown * UNKNOWN_WORD, lms, weights, options)
            _keep(options, start, start + 1)
    _rank(options)
    _future_costs(options)


@inline
def _rank(options: Options) -> None:
    first = 0
    for start in range(len(options.spans)):
        for length in range(1, MAX_SPAN + 1):
            span = options.spans[start, length]
            span.first, span.count, first = first, 0, first + span.count
    for i in range(options.used[0]):
        option = options.found[i]
        span = options.spans[option.start, option.end - option.start]
        for side in range(ORIENTATIONS):
            if span.count == 0 or option.before[side] > span.before[side]:
                span.before[side] = option.before[side]
            if span.count == 0 or option.after[side] > span.after[side]:
                span.after[side] = option.after[side]
        options.ranked[span.first + span.count] = option
        _insert(options.ranked, span.first, span.first + span.count)
        span.count += 1


@inline
def _future_costs(options: Options) -> None:
    """The best way to cover each run of words in order, with no context between phrases."""
    size = len(options.spans)
    for start in range(size - 1, -1, -1):
        for end in range(start + 1, size + 1):
            options.future[start, end] = -np.inf
        for middle in range(start + 1, min(size, start + MAX_SPAN) + 1):
            span, best = options.spans[start, middle - start], -np.inf
            for i in range(span.first, span.first + span.count):
                option = options.ranked[i]
                best = max(best, option.estimate + option.before[MONOTONE] + option.after[MONOTONE])
            for end in range(middle, size + 1 if span.count else 0):
                options.future[start, end] = max(
                    options.future[start, end], best + options.future[middle, end]
                )
