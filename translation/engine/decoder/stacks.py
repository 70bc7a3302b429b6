"""Hypotheses, and the stacks that hold them by how many source words they cover."""

from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, Record, Records
from translation.engine.kernels.jit import inline
from translation.engine.phrases.table import ORIENTATIONS

NONE = -1
IMPOSSIBLE = -1e30

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("future", "f8"),  # of the uncovered words
        ("key", "u8"),  # equal for hypotheses that have the same continuations
        ("coverage", "u8"),  # bit i stands for the word i places after the gap
        # What the last phrase adds for each orientation of the next, or IMPOSSIBLE.
        ("after", "f4", (ORIENTATIONS,)),
        ("parent", "i4"),
        ("option", "i4"),
        ("place", "i4"),  # in its stack, or NONE
        ("neighbour", "i4"),  # the next hypothesis in the same bucket
        ("alternative", "i4"),  # the next of the hypotheses that were recombined into this one
        ("gap", "i2"),  # the first uncovered word
        ("start", "i2"),
        ("end", "i2"),
    ],
    align=True,
)
RANK = np.dtype([("total", "f8"), ("hypothesis", "i8")])


class Stacks(NamedTuple):
    hypotheses: Records
    states: Ints  # by hypothesis and language model
    heaps: Records  # each stack as a heap with its worst hypothesis on top
    sizes: Ints
    floors: Floats  # the total that a hypothesis needs to enter each stack
    buckets: Ints  # each stack's hypotheses by key


def new_stacks(length: int, stack_size: int, capacity: int, language_models: int) -> Stacks:
    return Stacks(
        np.empty(capacity, HYPOTHESIS),
        np.empty((capacity, language_models), np.int32),
        np.empty((length + 1, stack_size), RANK),
        np.zeros(length + 1, np.int64),
        np.full(length + 1, -np.inf),
        np.full((length + 1, 1 << (2 * stack_size).bit_length()), NONE, np.int32),
    )


@inline
def offer(stacks: Stacks, stack: int, new: int, total: float, beam: float, lattice: bool) -> bool:
    """Let a hypothesis into its stack, or recombine it. Returns whether its row is still needed."""
    hypothesis, capacity = stacks.hypotheses[new], stacks.heaps.shape[1]
    bucket = (hypothesis.key >> np.uint64(32)) & np.uint64(stacks.buckets.shape[1] - 1)
    hypothesis.alternative = place = NONE
    peer = hypothesis.neighbour = stacks.buckets[stack, bucket]
    while peer != NONE:
        other = stacks.hypotheses[peer]
        if other.key == hypothesis.key and other.place != NONE:
            if _dominates(other, hypothesis):
                if lattice:
                    hypothesis.alternative, other.alternative = other.alternative, new
                return lattice
            if _dominates(hypothesis, other):
                hypothesis.alternative, place = peer, other.place
                break
        peer = other.neighbour

    stacks.buckets[stack, bucket] = new
    if place == NONE and stacks.sizes[stack] < capacity:
        stacks.sizes[stack] += 1
        _rise(stacks, stack, stacks.sizes[stack] - 1, new, total)
    else:
        place = max(place, 0)
        stacks.hypotheses[stacks.heaps[stack, place].hypothesis].place = NONE
        _sink(stacks, stack, place, stacks.sizes[stack], new, total)
    stacks.floors[stack] = max(stacks.floors[stack], total - beam)
    if stacks.sizes[stack] == capacity:
        stacks.floors[stack] = max(stacks.floors[stack], stacks.heaps[stack, 0].total)
    return True


@inline
def _dominates(first: Record, second: Record) -> bool:
    """Whether one of two hypotheses with equal keys is no worse whatever phrase comes next.

    Moses recombines only those whose last phrases have equal reordering scores. This is as safe,
    and leaves more room in the stack for hypotheses that matter.
    """
    lead, dominates = first.score - second.score, True
    for orientation in range(ORIENTATIONS):
        dominates &= lead >= second.after[orientation] - first.after[orientation]
    return dominates


@inline
def sort(stacks: Stacks, stack: int) -> None:
    """Put a stack that is complete in order, best first."""
    for last in range(stacks.sizes[stack] - 1, 0, -1):
        moved, total = stacks.heaps[stack, last].hypothesis, stacks.heaps[stack, last].total
        stacks.heaps[stack, last] = stacks.heaps[stack, 0]
        _sink(stacks, stack, 0, last, moved, total)


@inline
def _rise(stacks: Stacks, stack: int, place: int, hypothesis: int, total: float) -> None:
    while place > 0 and stacks.heaps[stack, (place - 1) >> 1].total > total:
        above = stacks.heaps[stack, (place - 1) >> 1]
        _put(stacks, stack, place, above.hypothesis, above.total)
        place = (place - 1) >> 1
    _put(stacks, stack, place, hypothesis, total)


@inline
def _sink(stacks: Stacks, stack: int, place: int, size: int, hypothesis: int, total: float) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += stacks.heaps[stack, child + 1].total < stacks.heaps[stack, child].total
        below = stacks.heaps[stack, child]
        if below.total >= total:
            break
        _put(stacks, stack, place, below.hypothesis, below.total)
        place = child
    _put(stacks, stack, place, hypothesis, total)


@inline
def _put(stacks: Stacks, stack: int, place: int, hypothesis: int, total: float) -> None:
    stacks.heaps[stack, place].hypothesis, stacks.heaps[stack, place].total = hypothesis, total
    stacks.hypotheses[hypothesis].place = place
