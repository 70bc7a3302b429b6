"""Computes each bead's posterior probability within a band of the alignment matrix.

Cell (i, j) is the point after i source and j target sentences. A bead is a step of one of the
SHAPES. Sentences without a translation are gaps, which cost less to extend than to open, so that
a missing chapter is one event and not a thousand.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, offsets, ranges

SHAPES = (1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3)
_OPEN, _EXTEND = 0.02, 0.4
_WORTH_LISTING = 0.02


class Bead(NamedTuple):
    source: range
    target: range
    confidence: float


class Band:
    """Row i holds the cells from column low[i] up to high[i]. Arrays have the rows end to end."""

    def __init__(self, low: Ints, high: Ints) -> None:
        self.low, self.high, self.starts = low, high, offsets(high - low)
        self.rows = np.repeat(np.arange(len(low), dtype=np.int32), high - low)
        self.columns = ranges(low, high - low).astype(np.int32)

    def __len__(self) -> int:
        return len(self.rows)

    def before(self, down: int, right: int) -> Ints:
        """The cell from which such a step leads to each, or -1."""
        rows, columns = np.maximum(self.rows - down, 0), self.columns - right
        low = self.low[rows]
        inside = (self.rows >= down) & (columns >= low) & (columns < self.high[rows])
        return np.where(inside, self.starts[rows] + columns - low, -1).astype(np.int32)

    @cached_property
    def origins(self) -> Ints:
        return np.stack([self.before(*shape) for shape in SHAPES])

    def mirrored(self) -> "Band":
        return Band(self.high[-1] - self.high[::-1], self.high[-1] - self.low[::-1])


def likely_beads(band: Band, scores: Floats) -> tuple[list[Bead], float]:
    """Find the likely beads by forward–backward. `scores` is by shape and by a bead's last cell.

    Also gives the log odds of a translation against unrelated text, which do not hold it against
    one side that it is the longer.
    """
    forward, mirror = _sweep(band, scores), band.mirrored()
    mirror_scores = np.take_along_axis(scores[:, ::-1], mirror.origins, axis=1)
    backward = _sweep(mirror, mirror_scores)[-2::-1] - forward[-2]
    surplus = abs(len(band.low) - band.high[-1])
    odds = float(forward[-2] - surplus * np.log(_EXTEND))
    return list(_listed(band, scores, forward, backward)), odds


def _sweep(band: Band, scores: Floats) -> Floats:
    """The log of the summed weight of all paths to each cell, and then minus infinity for -1."""
    total, gap = np.full((2, len(band) + 1), -np.inf)
    above, origins, add = band.before(1, 0), band.origins, np.logaddexp
    opening, staying = np.log(_OPEN), np.log(_EXTEND - _OPEN)
    slope = np.arange((band.high - band.low).max()) * np.log(_EXTEND)
    for start, end in pairwise(band.starts.tolist()):
        up, along = above[start:end], slope[: end - start]
        gap[start:end] = down = add(total[up] + opening, gap[up] + staying)
        here = add(add.reduce(total[origins[:, start:end]] + scores[:, start:end]), down)
        if not start:
            here[0] = 0
        here[1:] = add(here[1:], (add.accumulate(here - along) + along)[:-1] + opening)
        total[start:end] = here
    return np.asarray(total)


def _listed(band: Band, scores: Floats, forward: Floats, backward: Floats) -> Iterator[Bead]:
    for (down, right), origins, own in zip(SHAPES, band.origins, scores, strict=True):
        logs = forward[origins] + own + backward
        cells = np.flatnonzero(logs > np.log(_WORTH_LISTING))
        found = band.rows[cells], band.columns[cells], np.exp(np.minimum(logs[cells], 0))
        for i, j, posterior in zip(*(each.tolist() for each in found), strict=True):
            yield Bead(range(i - down, i), range(j - right, j), posterior)
