"""Morfessor's categories (Creutz and Lagus 2005): prefix, stem, suffix, or no morph at all.

A morph looks like a suffix if it follows many different morphs, like a prefix if it precedes many,
and like a stem if it is long. A hidden Markov model tags the morphs of a word by that evidence,
and then what is no morph is joined to a neighbour.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from translation.engine.kernels.arrays import Floats

PREFIX, STEM, SUFFIX, NON_MORPH, BOUNDARY = range(5)
_CATEGORIES = range(4)
_FORBIDDEN = (BOUNDARY, SUFFIX), (PREFIX, SUFFIX), (PREFIX, BOUNDARY), (BOUNDARY, BOUNDARY)
_NEVER = 1e3  # as a cost
_PERPLEXITY = 20  # where a morph starts to look like an affix, among 100,000 word types
_STEM_LENGTH = 3  # likewise for stems; also the shortest neighbour that counts as a context
_SAMPLE, _ITERATIONS = 10_000, 3  # for estimating transitions


@dataclass(frozen=True)
class Categories:
    """Costs are negative logarithms."""

    emissions: dict[str, list[float]]
    transitions: list[list[float]]

    def tag(self, morphs: Sequence[str]) -> list[int]:
        best: list[tuple[float, list[int]]] = [(0.0, [BOUNDARY])]
        for morph in morphs:
            costs = self.emissions.get(morph) or [_NEVER, 0, _NEVER, _NEVER]
            best = [
                (cost + costs[category], [*tags, category])
                for category in _CATEGORIES
                for cost, tags in [min((c + self.transitions[t[-1]][category], t) for c, t in best)]
            ]
        return min((cost + self.transitions[tags[-1]][BOUNDARY], tags) for cost, tags in best)[1][
            1:
        ]

    def analyse(self, morphs: Sequence[str]) -> list[tuple[str, bool]]:
        """The word's morphs once non-morphs are joined, each with whether it is a suffix."""
        joined: list[tuple[str, int]] = []
        for morph, category in zip(morphs, self.tag(morphs), strict=True):
            if joined and joined[-1][1] == NON_MORPH:
                joined[-1] = joined[-1][0] + morph, STEM
            elif joined and category == NON_MORPH and joined[-1][1] != PREFIX:
                joined[-1] = joined[-1][0] + morph, joined[-1][1]
            else:
                joined.append((morph, category))
        return [(morph, category == SUFFIX) for morph, category in joined]


def learn_categories(words: Sequence[Sequence[str]]) -> Categories:
    """Learn the categories from word types that are already split into morphs."""
    counts = Counter(morph for morphs in words for morph in morphs)
    threshold = max(2.0, _PERPLEXITY * math.sqrt(len(words) / 100_000))
    before, after = _perplexities(words, -1), _perplexities(words, 1)
    evidence = [
        (after[m] - threshold, 2 * (len(m) - _STEM_LENGTH), before[m] - threshold) for m in counts
    ]
    likeness = (1 + np.tanh(np.array(evidence) / 2)) / 2
    nothing = np.prod(1 - likeness, axis=1, keepdims=True)
    shares = likeness**2 / np.sum(likeness**2, axis=1, keepdims=True)
    joint = (np.hstack((shares * (1 - nothing), nothing)) + 1e-9) * np.c_[list(counts.values())]
    emissions = dict(
        zip(counts, np.round(-np.log(joint / joint.sum(axis=0)), 3).tolist(), strict=True)
    )

    model = Categories(emissions, _transition_costs(np.ones((5, 5))))
    for _ in range(_ITERATIONS):
        seen = np.ones((5, 5))
        for morphs in words[:: len(words) // _SAMPLE + 1]:
            for step in pairwise([BOUNDARY, *model.tag(morphs), BOUNDARY]):
                seen[step] += 1
        model = Categories(emissions, _transition_costs(seen))
    return model


def _perplexities(words: Sequence[Sequence[str]], side: int) -> dict[str, float]:
    """How varied the neighbours of each morph are on one side. A word's edge is one neighbour."""
    neighbours: dict[str, Counter[str]] = defaultdict(Counter)
    for morphs in words:
        for morph, neighbour in pairwise([*morphs[::side], ""]):
            if not 0 < len(neighbour) <= _STEM_LENGTH:
                neighbours[morph][neighbour] += 1
    perplexities: dict[str, float] = defaultdict(lambda: 1.0)
    for morph, seen in neighbours.items():
        total = seen.total()
        perplexities[morph] = math.exp(-sum(n / total * math.log(n / total) for n in seen.values()))
    return perplexities


def _transition_costs(seen: Floats) -> list[list[float]]:
    allowed = np.ones((5, 5), bool)
    allowed[tuple(zip(*_FORBIDDEN, strict=True))] = False
    costs = np.log(np.sum(seen * allowed, axis=1, keepdims=True) / seen)
    rows: list[list[float]] = np.where(allowed, costs, _NEVER).tolist()
    return rows
