"""The words that set one corpus apart from another, by the log-likelihood ratio (Dunning 1993)."""

import heapq
from collections.abc import Mapping
from math import log
from typing import NamedTuple

SIGNIFICANT = 3.84  # chi-squared with one degree of freedom, at 95%


class Keyword(NamedTuple):
    word: str
    own: int
    other: int
    log_likelihood: float


def log_likelihood(count: int, size: int, other_count: int, other_size: int) -> float:
    """G² over all four cells of the word's contingency table."""
    total, both = size + other_size, count + other_count
    cells = (
        (count, size * both),
        (other_count, other_size * both),
        (size - count, size * (total - both)),
        (other_size - other_count, other_size * (total - both)),
    )
    return 2 * sum(seen * log(seen * total / margins) for seen, margins in cells if seen)


def keywords(own: Mapping[str, int], other: Mapping[str, int], limit: int) -> list[Keyword]:
    """The words most typical of `own`, if significantly so."""
    size, other_size = sum(own.values()), sum(other.values())
    found = (
        Keyword(word, count, theirs, log_likelihood(count, size, theirs, other_size))
        for word, count in own.items()
        if count * other_size > (theirs := other.get(word, 0)) * size
    )
    significant = (each for each in found if each.log_likelihood >= SIGNIFICANT)
    return heapq.nlargest(limit, significant, key=lambda each: each.log_likelihood)
