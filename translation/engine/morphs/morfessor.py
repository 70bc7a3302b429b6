"""Learns a lexicon of morphs from word types, by Morfessor Baseline (Creutz and Lagus 2007).

Every word is a binary tree of substrings, and equal substrings share one node. Training visits each
word, and gives each of its nodes the split, or none, that makes the description of lexicon and
corpus shortest.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, Keys, Records, offsets
from translation.engine.kernels.hashing import EMPTY_PHRASE, extend, find, locate, new_table
from translation.engine.kernels.jit import as_int, inline, kernel
from translation.engine.morphs.segmenter import MAX_WORD_LENGTH

_MAX_EPOCHS = 12
_CONVERGED = 0.005  # nats saved per word in an epoch

_NODE = np.dtype(
    [("key", "u8"), ("start", "i4"), ("count", "i4"), ("length", "i2"), ("split", "i2")]
)
_TALLY = np.dtype([("tokens", "f8"), ("types", "f8"), ("count_entropy", "f8"), ("spelling", "f8")])


class _Model(NamedTuple):
    letters: Keys
    spelling_costs: Floats  # running total over `letters`
    end_cost: float  # of the mark that ends a morph in the lexicon
    words: int
    nodes: Records
    tally: Records  # one row, of the sums that the description length is made of
    pending: Ints  # scratch: substrings that `_change` has yet to visit


def train_morfessor(words: Sequence[str]) -> dict[str, int]:
    """Each morph with its count among the words."""
    text = "".join(words)
    letters = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    starts = offsets(np.array([len(word) for word in words], np.int64))
    _, ids, counts = np.unique(letters, return_inverse=True, return_counts=True)
    symbols = len(letters) + len(words)
    model = _Model(
        letters,
        np.cumsum(np.append(0, np.log(symbols / counts)[ids])),
        math.log(symbols / len(words)),
        len(words),
        np.zeros(0, _NODE),
        np.zeros(1, _TALLY),
        np.zeros((MAX_WORD_LENGTH + 1, 2), np.int64),
    )
    random, cost = np.random.default_rng(0), math.inf
    for epoch in range(_MAX_EPOCHS):
        # An epoch adds at most two nodes a letter. Nodes that are no longer used make room.
        live = model.nodes[model.nodes["count"] > 0]
        model = model._replace(nodes=new_table(_NODE, len(live) + 2 * len(letters), load=0.9))
        model.nodes[locate(model.nodes, live["key"], claim=True)] = live
        order = random.permutation(len(words))
        previous, cost = cost, _epoch(model, starts, order, epoch == 0, model.pending.copy())
        if previous - cost < _CONVERGED * len(words):
            break
    morphs = model.nodes[(model.nodes["count"] > 0) & (model.nodes["split"] == 0)]
    return {text[start : start + length]: count for _, start, count, length, _ in morphs.tolist()}


@kernel
def _epoch(model: _Model, starts: Ints, order: Ints, first: bool, agenda: Ints) -> float:
    for word in order[: len(order) if first else 0]:
        _change(model, starts[word], starts[word + 1], 1, True)
    for word in order:
        agenda[0, 0], agenda[0, 1], waiting = starts[word], starts[word + 1], 1
        while waiting:
            waiting -= 1
            start, end = agenda[waiting, 0], agenda[waiting, 1]
            split = _resplit(model, start, end)
            if split:
                agenda[waiting, 0], agenda[waiting, 1] = start + split, end
                agenda[waiting + 1, 0], agenda[waiting + 1, 1] = start, start + split
                waiting += 2
    return _description_length(model)


@inline
def _resplit(model: _Model, start: int, end: int) -> int:
    """Choose a node's split anew, for all its uses at once. 0 is no split."""
    node = model.nodes[find(model.nodes, _key(model, start, end))]
    count, best, lowest = as_int(node.count), 0, np.inf
    _change(model, start, end, -count, True)
    for split in range(end - start):
        node.split = split
        _change(model, start, end, count, False)
        cost = _description_length(model)
        if cost < lowest:
            best, lowest = split, cost
        _change(model, start, end, -count, False)
    node.split = best
    _change(model, start, end, count, True)
    return best


@inline
def _change(model: _Model, start: int, end: int, change: int, lasting: bool) -> None:
    """Add to the count of a substring and all below it. A trial leaves no new nodes behind."""
    model.pending[0, 0], model.pending[0, 1], waiting = start, end, 1
    tally = model.tally[0]
    while waiting:
        waiting -= 1
        left, right = model.pending[waiting, 0], model.pending[waiting, 1]
        key = _key(model, left, right)
        node = model.nodes[find(model.nodes, key)]
        before = max(0, -change) if node.key == 0 else as_int(node.count)
        if lasting or node.key:
            if before == 0 and right - left < end - start:
                node.split = 0  # a part that comes back into use starts afresh
            node.key, node.start, node.length, node.count = key, left, right - left, before + change
        if node.split:
            model.pending[waiting, 0], model.pending[waiting, 1] = left + node.split, right
            model.pending[waiting + 1, 0], model.pending[waiting + 1, 1] = left, left + node.split
            waiting += 2
            continue
        born = 1 if before == 0 else -1 if before + change == 0 else 0
        tally.tokens += change
        tally.types += born
        tally.count_entropy += _n_log_n(before + change) - _n_log_n(before)
        tally.spelling += born * (model.spelling_costs[right] - model.spelling_costs[left])


@inline
def _description_length(model: _Model) -> float:
    """Compute the model's cost in nats, less constant terms. Factorials are by Stirling."""
    tokens, types = model.tally[0].tokens, model.tally[0].types
    corpus = _n_log_n(tokens + model.words) - model.tally[0].count_entropy
    counts = _n_log_n(tokens) - _n_log_n(types) - _n_log_n(tokens - types)
    lexicon = model.tally[0].spelling + types * model.end_cost - (_n_log_n(types) - types)
    length: float = corpus + counts + lexicon
    return length


@inline
def _n_log_n(n: float) -> float:
    return n * math.log(n) if n > 1 else 0.0


@inline
def _key(model: _Model, start: int, end: int) -> Any:
    key = EMPTY_PHRASE
    for position in range(start, end):
        key = extend(key, model.letters[position])
    return key
