"""Merges two one-way alignments into a many-to-many one, by grow-diag-final-and."""

import numpy as np

from translation.engine.alignment.sampler import MAX_LENGTH, UNLINKED
from translation.engine.kernels.arrays import Flags, Ints
from translation.engine.kernels.jit import as_int, inline, kernel


def grow_diag_final_and(
    source_starts: Ints, target_starts: Ints, source_links: Ints, target_links: Ints
) -> Ints:
    """The links of a Bitext, from the place that each source and each target token chose."""
    links = np.empty((len(source_links) + len(target_links), 2), np.int32)
    grid = np.zeros((MAX_LENGTH + 2, MAX_LENGTH + 2), np.bool_)
    linked = np.zeros((2, MAX_LENGTH), np.bool_)
    used = _symmetrise(
        source_starts, target_starts, source_links, target_links, grid, linked, links
    )
    return links[:used].copy()


@kernel
def _symmetrise(
    source_starts: Ints,
    target_starts: Ints,
    source_links: Ints,
    target_links: Ints,
    grid: Flags,  # with a margin of one, so that every link has eight neighbours
    linked: Flags,  # for source and target, whether each word has a link yet
    out: Ints,
) -> int:
    used = 0
    for sentence in range(len(source_starts) - 1):
        source, target = source_starts[sentence], target_starts[sentence]
        forward = target_links[target : target_starts[sentence + 1]]
        backward = source_links[source : source_starts[sentence + 1]]
        for j in range(len(forward)):
            if forward[j] != UNLINKED and backward[forward[j]] == j:
                _link(grid, linked, as_int(forward[j]), j)
        while _add_from_union(forward, backward, grid, linked, True):
            pass
        _add_from_union(forward, backward, grid, linked, False)

        for i in range(len(backward)):
            linked[0, i] = False
            for j in range(len(forward)):
                if grid[i + 1, j + 1]:
                    grid[i + 1, j + 1] = linked[1, j] = False
                    out[used, 0], out[used, 1] = source + i, target + j
                    used += 1
    return used


@inline
def _add_from_union(forward: Ints, backward: Ints, grid: Flags, linked: Flags, grow: bool) -> bool:
    """Add one-way links: with `grow`, neighbours with a free word, or else any with two."""
    added = False
    for candidate in range(len(forward) + len(backward)):
        if candidate < len(forward):
            i, j = as_int(forward[candidate]), candidate
        else:
            i = candidate - len(forward)
            j = as_int(backward[i])
        if i == UNLINKED or j == UNLINKED:
            continue
        free_words = 2 - linked[0, i] - linked[1, j]
        if (free_words and _has_neighbour(grid, i, j)) if grow else free_words == 2:
            _link(grid, linked, i, j)
            added = True
    return added


@inline
def _has_neighbour(grid: Flags, i: int, j: int) -> bool:
    found = False
    for row in range(i, i + 3):
        found |= grid[row, j] | grid[row, j + 1] | grid[row, j + 2]
    return found


@inline
def _link(grid: Flags, linked: Flags, i: int, j: int) -> None:
    grid[i + 1, j + 1] = linked[0, i] = linked[1, j] = True
