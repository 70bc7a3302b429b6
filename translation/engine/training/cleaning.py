"""Which sentence pairs are fit to train on, by their lengths."""

import numpy as np

from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Flags

_MAX_RATIO = 9


def balanced(source: Text, target: Text) -> Flags:
    """Flag the pairs in which neither side is empty, or many times as long as the other."""
    shorter = np.minimum(source.lengths, target.lengths)
    return (shorter > 0) & (np.maximum(source.lengths, target.lengths) <= _MAX_RATIO * shorter)


def trainable(source: Text, target: Text, max_length: int) -> Flags:
    return balanced(source, target) & (np.maximum(source.lengths, target.lengths) <= max_length)
