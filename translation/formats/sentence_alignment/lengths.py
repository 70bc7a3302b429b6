"""Scores a bead by its lengths, as a log likelihood ratio under Gale and Church's (1993) model.

Their difference has a variance that grows with length, which is a constant variance between the
square roots. Student's t stands in for their normal curve, since translators add and omit clauses.
"""

from collections.abc import Sequence
from math import lgamma, log, pi

import numpy as np

from translation.engine.kernels.arrays import Floats, offsets
from translation.formats.sentence_alignment.lattice import Band, Bead

_FREEDOM = 6
_SPREAD, _UNRELATED_SPREAD = 0.65, 2.5  # of square roots, before the documents have a say
_PRIOR_PAIRS = 10
_LOG_PEAK = lgamma((_FREEDOM + 1) / 2) - lgamma(_FREEDOM / 2) - log(_FREEDOM * pi) / 2


class Lengths:
    def __init__(self, source: Sequence[str], target: Sequence[str]) -> None:
        self._ends = [offsets(np.array([len(s) + 1 for s in side])) for side in (source, target)]
        self.sides = [np.diff(ends).astype(float) for ends in self._ends]
        # Of the means, since a passage may be missing.
        self.ratio = float(self.sides[1].mean() / self.sides[0].mean())
        self._spread = _SPREAD

    def learn(self, beads: Sequence[Bead]) -> None:
        ours, theirs = (
            np.array([ends[span.stop] - ends[span.start] for span in spans], float)
            for ends, spans in zip(self._ends, zip(*beads, strict=True), strict=False)
        )
        self.ratio = float(theirs.sum() / ours.sum())
        errors = self._roots(ours, 0) - self._roots(theirs, 1)
        self._spread = _shrunk(1.1 * np.abs(errors).mean(), len(beads), _SPREAD)

    def scores(self, band: Band, shape: tuple[int, int]) -> Floats:
        (ours, our_chance), (theirs, their_chance) = map(self._groups, (0, 1), shape)
        related = _log_density(ours[band.rows] - theirs[band.columns], self._spread)
        return related - (our_chance[band.rows] + their_chance[band.columns]) / 2

    def _groups(self, side: int, size: int) -> tuple[Floats, Floats]:
        """For `size` sentences up to each point: their length, and how usual a length that is."""
        ends, single = self._ends[side], self._roots(self.sides[side], side)
        roots = self._roots(ends - ends[np.maximum(np.arange(len(ends)) - size, 0)] + 0.0, side)
        spread = _shrunk(float(single.std()), len(single), _UNRELATED_SPREAD)
        usual = np.sqrt(size * (single**2).mean() - single.var())
        return roots, _log_density(roots - usual, spread)

    def _roots(self, lengths: Floats, side: int) -> Floats:
        return np.asarray(np.sqrt(lengths * self.ratio ** (0.5 - side)), np.float32)


def _shrunk(measured: float, count: int, prior: float) -> float:
    return float((measured * count + prior * _PRIOR_PAIRS) / (count + _PRIOR_PAIRS))


def _log_density(errors: Floats, spread: float) -> Floats:
    falls = np.log1p(errors**2 / (_FREEDOM * spread**2)) * ((_FREEDOM + 1) / 2)
    return np.asarray(_LOG_PEAK - log(spread) - falls, np.float32)
