"""Stack decoding (Koehn 2004), with the early pruning and distortion of Moore and Quirk (2007).

A hypothesis is ranked by its total: its score, the future cost of its uncovered words, and the
outlook, which is the least that it must still pay for the order of its phrases.
"""

from typing import Any, NamedTuple

import numpy as np

from translation.engine.decoder.options import MAX_SPAN, Options, Weights
from translation.engine.decoder.stacks import IMPOSSIBLE, NONE, Stacks, offer, sort
from translation.engine.kernels.arrays import Record
from translation.engine.kernels.hashing import extend
from translation.engine.kernels.jit import as_int, inline, kernel
from translation.engine.lm.automaton import Automaton, sentence_end, sentence_start, step
from translation.engine.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP

MAX_DISTORTION = 63  # coverage past the first gap is one machine word
_ZERO, _ONE = np.uint64(0), np.uint64(1)


class Limits(NamedTuple):
    distortion: int
    beam: float  # how far a total may fall below the best in its stack
    slack: float  # how much context may be expected to add to an option's estimate
    detour: float  # what going back for skipped words is expected to cost in reordering scores
    lattice: bool  # whether to keep recombined hypotheses, for n-best lists


class _Move(NamedTuple):
    """What all the options of one span have in common when they extend one hypothesis."""

    start: int
    end: int
    stack: int
    orientation: int
    score: float  # the parent's, with distortion and the parent's reordering score
    future: float
    gap: int
    coverage: Any


@kernel
def search(
    lms: tuple[Automaton, ...], weights: Weights, limits: Limits, options: Options, stacks: Stacks
) -> bool:
    """Fill the stacks. Returns False if there was no room for the hypotheses."""
    size = len(options.spans)
    root = stacks.hypotheses[0]
    root.score = root.key = root.coverage = root.gap = root.start = root.end = 0
    root.future, root.parent = options.future[0, size], NONE
    for orientation in range(ORIENTATIONS):
        root.after[orientation] = 0
    for k in range(len(weights.language_models)):
        stacks.states[0, k] = sentence_start(lms[k])
    offer(stacks, 0, 0, 0.0, limits.beam, limits.lattice)

    used = 1
    for stack in range(size):
        sort(stacks, stack)
        for place in range(stacks.sizes[stack]):
            if stacks.heaps[stack, place].total < stacks.floors[stack]:
                break
            parent = stacks.heaps[stack, place].hypothesis
            used = _expand(lms, weights, limits, options, stacks, stack, parent, used)
            if used == NONE:
                return False
    return True


@inline
def _expand(
    lms: tuple[Automaton, ...],
    weights: Weights,
    limits: Limits,
    options: Options,
    stacks: Stacks,
    stack: int,
    parent: int,
    used: int,
) -> int:
    """Extend a hypothesis by each span that the distortion limit allows."""
    last, size = stacks.hypotheses[parent], len(options.spans)
    gap = left = right = as_int(last.gap)
    for start in range(gap, min(size, gap + max(1, limits.distortion))):
        if _is_covered(gap, last.coverage, start):
            continue
        if start >= right:  # a new run of uncovered words, from left to right
            left, right = start, _end_of_run(gap, last.coverage, start, size)
        jump = abs(start - last.end)
        if jump > limits.distortion:
            continue
        # A phrase beyond the gap must end near enough to jump back to it.
        reach = start + MAX_SPAN if start == gap else min(start + MAX_SPAN, gap + limits.distortion)
        elsewhere = last.future - options.future[left, right] + options.future[left, start]
        for end in range(start + 1, min(right, reach) + 1):
            count = options.spans[start, end - start].count
            if count == 0:
                continue
            if used + count > len(stacks.hypotheses):
                return NONE
            orientation = orientation_of(last.start, last.end, start, end)
            next_gap, coverage = _cover(gap, last.coverage, start, end)
            move = _Move(
                start,
                end,
                stack + end - start,
                orientation,
                last.score + last.after[orientation] - weights.distortion * jump,
                elsewhere + options.future[end, right],
                next_gap,
                coverage,
            )
            used = _try_options(lms, weights, limits, options, stacks, parent, move, used)
    return used


@inline
def _try_options(
    lms: tuple[Automaton, ...],
    weights: Weights,
    limits: Limits,
    options: Options,
    stacks: Stacks,
    parent: int,
    move: _Move,
    used: int,
) -> int:
    """Offer each option of a span that can still make the stack, cheapest tests first."""
    size, span = len(options.spans), options.spans[move.start, move.end - move.start]
    finished = move.gap == size
    can_continue = move.end < size and not _is_covered(move.gap, move.coverage, move.end)
    can_swap = not _is_covered(move.gap, move.coverage, move.start - 1)
    can_jump = not finished and (move.stack + 1 < size or not (can_continue or can_swap))
    expected = MONOTONE if can_continue and move.end == move.gap else DISCONTINUOUS
    if can_swap and move.gap + 1 == move.start:
        expected = SWAP
    ahead = move.future + _outlook(weights, limits, move)
    hope = move.score + ahead + limits.slack
    weight_after = 0.0 if finished else 1.0
    best_order = span.before[move.orientation] + weight_after * span.after[expected]

    for i in range(span.first, span.first + span.count):
        option, floor = options.ranked[i], stacks.floors[move.stack]
        if hope + option.estimate + best_order < floor:
            break
        before, after = option.before[move.orientation], weight_after * option.after[expected]
        if hope + option.estimate + before + after < floor:
            continue
        score = move.score + option.score + before
        score += _continue(lms, weights, options, stacks, option, parent, used, finished)
        if score + ahead + after < floor:
            continue

        new = stacks.hypotheses[used]
        new.score, new.future, new.parent, new.option = score, move.future, parent, i
        new.gap, new.coverage, new.start, new.end = move.gap, move.coverage, move.start, move.end
        new.after[MONOTONE] = option.after[MONOTONE] if can_continue else IMPOSSIBLE
        new.after[SWAP] = option.after[SWAP] if can_swap else IMPOSSIBLE
        new.after[DISCONTINUOUS] = option.after[DISCONTINUOUS] if can_jump else IMPOSSIBLE
        new.key = _ZERO if finished else _recombination_key(move, can_swap, stacks, used)
        used += offer(stacks, move.stack, used, score + ahead + after, limits.beam, limits.lattice)
    return used


@inline
def _recombination_key(move: _Move, can_swap: bool, stacks: Stacks, new: int) -> Any:
    """Where the last phrase began matters only if the next can swap with it."""
    places = move.gap << 32 | move.end << 16 | (move.start if can_swap else 0)
    key = extend(extend(_ONE, move.coverage), np.uint64(places))
    for k in range(stacks.states.shape[1]):
        key = extend(key, np.uint64(stacks.states[new, k]))
    return key


@inline
def _continue(
    lms: tuple[Automaton, ...],
    weights: Weights,
    options: Options,
    stacks: Stacks,
    option: Record,
    parent: int,
    new: int,
    finished: bool,
) -> float:
    """The weighted language model score of an option after a hypothesis. Sets the new states."""
    weighted, last = 0.0, option.words + option.length - 1
    for k in range(len(weights.language_models)):
        state, total = as_int(stacks.states[parent, k]), 0.0
        for slot in range(option.words, last + 1):
            word = options.lm_words[slot, k]
            probability, state = step(lms[k], state, word.id)
            total += probability
            if state == word.state:  # the context is forgotten, so the rest is already known
                total += word.rest
                state = as_int(options.lm_words[last, k].state)
                break
        if finished:
            total += sentence_end(lms[k], state)
        stacks.states[new, k] = state
        weighted += weights.language_models[k] * total
    return weighted


@inline
def _outlook(weights: Weights, limits: Limits, move: _Move) -> float:
    distance, bits = abs(move.end - move.gap), move.coverage
    while bits:  # each covered word past the gap is jumped over once more
        distance, bits = distance + 1, bits & (bits - _ONE)
    return -weights.distortion * distance - (limits.detour if move.coverage else 0.0)


@inline
def orientation_of(last_start: int, last_end: int, start: int, end: int) -> int:
    return MONOTONE if start == last_end else SWAP if end == last_start else DISCONTINUOUS


@inline
def _is_covered(gap: int, coverage: Any, position: int) -> bool:
    if position < gap or position - gap > MAX_DISTORTION:
        return position < gap
    return bool(coverage >> np.uint64(position - gap) & _ONE)


@inline
def _end_of_run(gap: int, coverage: Any, start: int, size: int) -> int:
    """The first covered word from `start` on, or the end of the sentence."""
    later = coverage >> np.uint64(start - gap)
    while later and not later & _ONE:
        start, later = start + 1, later >> _ONE
    return start if later else size


@inline
def _cover(gap: int, coverage: Any, start: int, end: int) -> tuple[int, Any]:
    coverage |= ((_ONE << np.uint64(end - start)) - _ONE) << np.uint64(start - gap)
    while coverage & _ONE:
        gap, coverage = gap + 1, coverage >> _ONE
    return gap, coverage
