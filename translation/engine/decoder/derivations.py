"""Reads the best derivations out of the filled stacks, with their words and feature values.

The search runs backwards from the complete hypothesis. Every hypothesis knows the best way to
reach it, so a partial path's final score is known exactly, and paths finish best first.
"""

from typing import NamedTuple

import numpy as np

from translation.engine.decoder.options import PASSED_THROUGH, UNKNOWN_WORD, Options
from translation.engine.decoder.search import orientation_of
from translation.engine.decoder.stacks import NONE, RANK, Stacks
from translation.engine.kernels.arrays import Floats, Ints, Records
from translation.engine.kernels.hashing import EMPTY_PHRASE, ENTRY, extend, find, new_table
from translation.engine.kernels.jit import as_int, inline, kernel
from translation.engine.lm.automaton import Automaton, sentence_end, sentence_start, step
from translation.engine.phrases.table import ORIENTATIONS

# The first columns of a row of feature values. The language models follow, and then the tables.
REORDERING = slice(0, 2 * ORIENTATIONS)
DISTORTION, WORD_PENALTY, PHRASE_PENALTY, UNKNOWN_PENALTY, FIRST_LM = range(6, 11)

# The end of a path: a hypothesis, and the path that follows it.
_TAIL = np.dtype([("score", "f8"), ("words", "u8"), ("hypothesis", "i4"), ("rest", "i4")])


class Frontier(NamedTuple):
    tails: Records
    heap: Records  # of tails, with the best on top
    seen: Records


class Paths(NamedTuple):
    """Derivation d uses the options options[starts[d]:starts[d + 1]], in target order."""

    options: Ints
    starts: Ints
    scores: Floats


def new_frontier(capacity: int, distinct: bool) -> Frontier:
    seen = new_table(ENTRY, capacity if distinct else 0)
    return Frontier(np.empty(capacity, _TAIL), np.empty(capacity, RANK), seen)


def new_paths(count: int, length: int) -> Paths:
    return Paths(np.empty(count * length, np.int64), np.zeros(count + 1, np.int64), np.empty(count))


@kernel
def best_paths(
    options: Options, stacks: Stacks, distinct: bool, frontier: Frontier, paths: Paths
) -> int:
    """Fill in `paths`. Return how many were found, or NONE if the frontier had no room."""
    hypotheses, tails = stacks.hypotheses, frontier.tails
    winner = stacks.heaps[len(stacks.heaps) - 1, 0].hypothesis
    score, words, rest, orientation = hypotheses[winner].score, EMPTY_PHRASE, NONE, NONE
    used = queued = found = 0
    while True:
        # Queue each way of reaching the winner's state, ahead of the rest of the path.
        member = winner
        while member != NONE:
            if used == len(tails):
                return NONE
            loss = hypotheses[winner].score - hypotheses[member].score
            if orientation != NONE:
                loss += (
                    hypotheses[winner].after[orientation] - hypotheses[member].after[orientation]
                )
            tail = tails[used]
            tail.score, tail.words, tail.hypothesis, tail.rest = score - loss, words, member, rest
            _push(frontier.heap, queued, used, tail.score)
            used, queued = used + 1, queued + 1
            member = hypotheses[member].alternative if len(paths.scores) > 1 else NONE

        winner = NONE
        while winner == NONE:
            if queued == 0 or found == len(paths.scores):
                return found
            rest, queued = _pop(frontier.heap, queued), queued - 1
            score, words, last = (
                tails[rest].score,
                tails[rest].words,
                hypotheses[tails[rest].hypothesis],
            )
            option, parent = options.ranked[last.option], hypotheses[last.parent]
            for slot in range(option.words + option.length - 1, option.words - 1, -1):
                words = extend(words, options.words[slot].key)
            orientation = orientation_of(parent.start, parent.end, last.start, last.end)
            if distinct:
                state = last.parent * ORIENTATIONS + orientation if last.parent else 0
                key = extend(words, np.uint64(state))
                entry = frontier.seen[find(frontier.seen, key)]
                if entry.key == key:
                    continue
                entry.key = key
            if last.parent:
                winner = last.parent
            else:
                _record(hypotheses, tails, rest, paths, found)
                found += 1


@inline
def _record(hypotheses: Records, tails: Records, tail: int, paths: Paths, number: int) -> None:
    paths.scores[number], end = tails[tail].score, paths.starts[number]
    while tail != NONE:
        paths.options[end] = hypotheses[tails[tail].hypothesis].option
        tail, end = tails[tail].rest, end + 1
    paths.starts[number + 1] = end


@inline
def _push(heap: Records, place: int, tail: int, score: float) -> None:
    while place > 0 and heap[(place - 1) >> 1].total < score:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].total, heap[place].hypothesis = score, tail


@inline
def _pop(heap: Records, size: int) -> int:
    """Move the hole at the top down to a leaf, and fill it with the last item."""
    top, last, place = heap[0].hypothesis, size - 1, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += child + 1 < last and heap[child + 1].total > heap[child].total
        heap[place] = heap[child]
        place = child
    _push(heap, place, heap[last].hypothesis, heap[last].total)
    return as_int(top)


@kernel
def measure(
    lms: tuple[Automaton, ...], options: Options, paths: Paths, reordering: Floats, values: Floats
) -> None:
    """Add up the feature values that precede the tables'. `reordering` has a row per path step."""
    for path in range(len(values)):
        last_start = last_end = 0
        for i in range(paths.starts[path], paths.starts[path + 1]):
            option = options.ranked[paths.options[i]]
            side = orientation_of(last_start, last_end, option.start, option.end)
            values[path, side] += reordering[i, side]
            if i > paths.starts[path]:
                values[path, ORIENTATIONS + side] += reordering[i - 1, ORIENTATIONS + side]
            values[path, DISTORTION] -= abs(option.start - last_end)
            values[path, WORD_PENALTY] -= option.length
            values[path, PHRASE_PENALTY] += 1
            values[path, UNKNOWN_PENALTY] += UNKNOWN_WORD * (option.table == PASSED_THROUGH)
            last_start, last_end = option.start, option.end
        for k in range(options.lm_words.shape[1]):
            state = as_int(sentence_start(lms[k]))
            for i in range(paths.starts[path], paths.starts[path + 1]):
                option = options.ranked[paths.options[i]]
                for slot in range(option.words, option.words + option.length):
                    probability, state = step(lms[k], state, options.lm_words[slot, k].id)
                    values[path, FIRST_LM + k] += probability
            values[path, FIRST_LM + k] += sentence_end(lms[k], state)
