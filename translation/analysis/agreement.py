"""Measures how far raters agree on an ordered scale. A figure is None where it is undefined."""

from collections.abc import Callable

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.metrics.bootstrap import RESAMPLES, Interval, interval_of


def tallies(items: Ints, ratings: Ints, points: int = 5) -> Floats:
    """Count how often each item with several ratings got each point of the scale, from 1."""
    rows = np.unique(items, return_inverse=True)[1]
    size = (rows.max(initial=-1) + 1) * points
    counts = np.bincount(rows * points + ratings - 1, minlength=size).reshape(-1, points)
    several: Floats = counts[counts.sum(axis=1) > 1].astype(float)
    return several


def alpha(tally: Floats, weights: Floats | None = None, level: str = "ordinal") -> float | None:
    """Compute Krippendorff's alpha (2011). `weights` says how many items each row stands for."""
    shares = tally / (tally.sum(axis=1, keepdims=True) - 1)
    shares *= 1 if weights is None else weights[:, None]
    coincidences = shares.T @ tally - np.diag(shares.sum(axis=0))
    totals = coincidences.sum(axis=0)
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.arange(len(totals))
    distances = np.subtract.outer(places, places) ** 2
    if level == "nominal":
        distances = distances > 0
    expected = totals @ distances @ totals
    if not expected:
        return None
    return float(1 - (totals.sum() - 1) * (coincidences * distances).sum() / expected)


def kappa(tally: Floats, weights: Floats | None = None) -> float | None:
    """Compute Fleiss's kappa with quadratic weights, which lets each item have its own raters."""
    weights = np.ones(len(tally)) if weights is None else weights
    points, raters = np.arange(tally.shape[1]), tally.sum(axis=1)
    distances = np.subtract.outer(points, points) ** 2
    observed = ((tally @ distances) * tally).sum(axis=1) / (raters * (raters - 1))
    shares = weights @ (tally / raters[:, None])
    expected = shares @ distances @ shares
    return float(1 - weights.sum() * (weights @ observed) / expected) if expected else None


def interval(measure: Callable[[Floats, Floats], float | None], tally: Floats) -> Interval | None:
    """Bootstrap a measure's 95% interval. For speed, equal tallies are drawn together."""
    keys = tally @ (tally.max() + 1) ** np.arange(tally.shape[1])
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(tally), counts / len(tally), RESAMPLES // 2)
    values = [measure(tally[first], draw.astype(float)) for draw in draws]
    defined = [value for value in values if value is not None]
    return interval_of(np.array(defined)) if defined else None
