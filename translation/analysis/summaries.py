"""Means, correlations, box plots and the rank-sum test. With too little data, each is None."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from translation.engine.kernels.arrays import Floats, Ints

MINIMUM = 5  # observations


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float


class Box(NamedTuple):
    """The whiskers are Tukey's: the furthest values within one and a half boxes."""

    size: int
    low: float
    q1: float
    median: float
    q3: float
    high: float
    outliers: int


def means_by(groups: Ints | Floats, values: Floats) -> Floats:
    """Two ratings of one text are not two pieces of evidence, so tests take their mean."""
    rows = np.unique(groups, return_inverse=True)[1]
    return np.bincount(rows, values) / np.bincount(rows)


def mean(values: Floats) -> Estimate | None:
    if len(values) < MINIMUM:
        return None
    centre = float(values.mean())
    margin = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return Estimate(centre, centre - margin, centre + margin)


def pearson(xs: Floats, ys: Floats) -> Estimate | None:
    """The interval is by Fisher's transformation."""
    if len(xs) < MINIMUM or not (np.ptp(xs) and np.ptp(ys)):
        return None
    r = float(np.corrcoef(xs, ys)[0, 1])
    z, margin = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)), 1.959964 / np.sqrt(len(xs) - 3)
    return Estimate(r, float(np.tanh(z - margin)), float(np.tanh(z + margin)))


def spearman(xs: Floats, ys: Floats) -> float | None:
    found = pearson(_ranks(xs)[0], _ranks(ys)[0])
    return found.value if found else None


def box(values: Floats) -> Box:
    q1, median, q3 = np.percentile(values, (25, 50, 75)).tolist()
    inside = values[np.abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)]
    low, high = float(inside.min(initial=q1)), float(inside.max(initial=q3))
    return Box(len(values), low, q1, median, q3, high, len(values) - len(inside))


def _ranks(values: Floats) -> tuple[Floats, Ints]:
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[places], ties


def rank_sum(first: Floats, second: Floats) -> tuple[float, float] | None:
    """Wilcoxon's: the chance that one of the first beats one of the second, and the two-sided p.

    Exact for few values with no ties, and otherwise the normal approximation, corrected for ties
    and continuity. scipy.stats is so slow to load that the results page avoids it where it can.
    """
    m, n = len(first), len(second)
    if min(m, n) < MINIMUM:
        return None
    ranks, ties = _ranks(np.concatenate([first, second]))
    wins = float(ranks[:m].sum()) - m * (m + 1) / 2
    if len(ties) == 1:
        return 0.5, 1.0
    if min(m, n) <= 8 and len(ties) == m + n:
        from scipy.stats import mannwhitneyu

        return wins / (m * n), float(mannwhitneyu(first, second).pvalue)
    tied = float((ties.astype(float) ** 3 - ties).sum()) / ((m + n) * (m + n - 1))
    z = (abs(wins - m * n / 2) - 0.5) / np.sqrt(m * n * (m + n + 1 - tied) / 12)
    return wins / (m * n), min(1.0, 2 * float(ndtr(-z)))
