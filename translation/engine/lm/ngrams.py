"""A back-off language model as a list of n-grams: what estimation and ARPA files both give."""

from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Vocabulary
from translation.engine.kernels.arrays import Ints, Records

MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)  # their word ids

# Row 0 is the empty n-gram, and row 1 + w is the unigram of word w. Longer n-grams follow, shortest
# first, each as the row of its context and its last word. Scores are natural logarithms.
NGRAM = np.dtype([("context", "i4"), ("word", "i4"), ("probability", "f4"), ("backoff", "f4")])


def sort_keys(contexts: Ints, words: Ints) -> Ints:
    """One number for each n-gram, which orders them by context and then by word."""
    return contexts.astype(np.int64) << 32 | words


class NGrams(NamedTuple):
    vocabulary: Vocabulary
    rows: Records
    order_ends: Ints  # the n-grams of order n are rows[order_ends[n - 1]:order_ends[n]]

    @property
    def order(self) -> int:
        return len(self.order_ends) - 1
