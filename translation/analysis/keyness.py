"""Finds the words that set one corpus apart from another, by log-likelihood (Dunning 1993)."""

import heapq
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy  # loads the slow scipy.stats only on first use

SIGNIFICANT = 3.84  # chi-squared with one degree of freedom, at 95%


class Keyword(NamedTuple):
    word: str
    own: int
    other: int
    log_likelihood: float


def log_likelihood(count: Any, size: int, other_count: Any, other_size: int) -> Any:
    """Compute G² over a word's 2×2 contingency table. The counts may be arrays of many words."""
    share = (count + other_count) / (size + other_size)
    seen = count, other_count, size - count, other_size - other_count
    expected = size * share, other_size * share, size * (1 - share), other_size * (1 - share)
    return scipy.stats.power_divergence(seen, expected, lambda_="log-likelihood").statistic


def keywords(own: Mapping[str, int], other: Mapping[str, int], limit: int) -> list[Keyword]:
    """Return the words that are significantly more frequent in `own`, the most typical first."""
    size, other_size = sum(own.values()), sum(other.values())
    words = [word for word, count in own.items() if count * other_size > other.get(word, 0) * size]
    if not words:
        return []
    ours, theirs = ([counts.get(word, 0) for word in words] for counts in (own, other))
    ratios = log_likelihood(np.array(ours), size, np.array(theirs), other_size).tolist()
    found = map(Keyword, words, ours, theirs, ratios)
    significant = (each for each in found if each.log_likelihood >= SIGNIFICANT)
    return heapq.nlargest(limit, significant, key=lambda each: each.log_likelihood)
