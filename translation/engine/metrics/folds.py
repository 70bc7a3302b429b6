"""Splits examples for cross-validation."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from translation.engine.examples import Example, wording
from translation.engine.kernels.arrays import Ints, offsets

FOLDS = 5  # for choosing weights and thresholds


def assign_folds(examples: Sequence[Example], count: int, seed: int = 0) -> Ints:
    """Give each example a fold. Equal sentences share one, as does a document if there are enough.
    Folds are runs of neighbours, which often share an article."""
    for by_document in (True, False):
        groups = _groups(examples, by_document)
        sizes = np.bincount(groups)
        order = np.roll(np.arange(len(sizes)), np.random.default_rng(seed).integers(len(sizes)))
        middles = offsets(sizes[order])[:-1] + sizes[order] / 2
        folds = np.empty(len(sizes), np.int64)
        folds[order] = middles * count // len(examples)
        if len(np.unique(folds)) == count:
            break
    return np.unique(folds, return_inverse=True)[1][groups]


def _groups(examples: Sequence[Example], by_document: bool) -> Ints:
    """Number the groups of examples that are connected by a source, a target or a document."""
    first: dict[tuple[int, str], int] = {}
    links = [(i, i) for i in range(len(examples))]
    for i, example in enumerate(examples):
        names = wording(example.source), wording(example.target), example.document * by_document
        links += [(i, first.setdefault(key, i)) for key in enumerate(names) if key[1]]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), (len(examples),) * 2)
    groups: Ints = connected_components(graph, directed=False)[1]
    return groups
