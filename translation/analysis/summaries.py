"""Means, correlations, box plots and the rank-sum test. With too little data, each is None."""

from typing import NamedTuple

import numpy as np
import scipy  # loads the slow scipy.stats only on first use

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.reports.charts import Box

MINIMUM = 5  # observations


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float


def means_by(groups: Ints | Floats, values: Floats) -> Floats:
    """Average each group's values. Two ratings of one text are not two pieces of evidence."""
    rows = np.unique(groups, return_inverse=True)[1]
    return np.bincount(rows, values) / np.bincount(rows)


def mean(values: Floats) -> Estimate | None:
    """Estimate the mean, with an interval by Student's t."""
    if len(values) < MINIMUM:
        return None
    centre = float(values.mean())
    margin = float(scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values))
    return Estimate(centre, centre - margin, centre + margin)


def pearson(xs: Floats, ys: Floats) -> Estimate | None:
    """Estimate Pearson's r, with an interval by Fisher's transformation."""
    if not _can_correlate(xs, ys):
        return None
    result = scipy.stats.pearsonr(xs, ys)
    return Estimate(float(result.statistic), *map(float, result.confidence_interval()))


def spearman(xs: Floats, ys: Floats) -> float | None:
    return float(scipy.stats.spearmanr(xs, ys).statistic) if _can_correlate(xs, ys) else None


def _can_correlate(xs: Floats, ys: Floats) -> bool:
    return len(xs) >= MINIMUM and bool(np.ptp(xs) and np.ptp(ys))


def box(values: Floats) -> Box:
    q1, median, q3 = np.percentile(values, (25, 50, 75)).tolist()
    inside = values[np.abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)]
    low, high = float(inside.min(initial=q1)), float(inside.max(initial=q3))
    return Box(len(values), low, q1, median, q3, high, len(values) - len(inside))


def rank_sum(first: Floats, second: Floats) -> tuple[float, float] | None:
    """Return the chance that one of `first` beats one of `second`, and Wilcoxon's two-sided p."""
    if min(len(first), len(second)) < MINIMUM:
        return None
    wins, p = map(float, scipy.stats.mannwhitneyu(first, second))
    return wins / (len(first) * len(second)), 1.0 if np.isnan(p) else p  # NaN if all are equal
