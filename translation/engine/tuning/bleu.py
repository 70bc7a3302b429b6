"""BLEU's sufficient statistics for whole n-best lists, on the model's own tokens."""

from collections.abc import Sequence

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, Keys, Records
from translation.engine.kernels.hashing import EMPTY_PHRASE, extend, find, new_table
from translation.engine.kernels.jit import kernel

ORDER = 4
# The columns of a row of statistics.
MATCHES, TOTALS, REFERENCE_LENGTH = slice(0, ORDER), slice(ORDER, 2 * ORDER), 2 * ORDER
LENGTH = TOTALS.start
_SMOOTHING = 0.1  # added to every count, so that no precision is 0

_NGRAM = np.dtype([("key", "u8"), ("allowed", "i4"), ("used", "i4"), ("user", "i8")])


def statistics(words: Keys, starts: Ints, references: Sequence[Keys]) -> Floats:
    """A row for each of the hypotheses that lie end to end in `words`."""
    ngrams = new_table(_NGRAM, ORDER * sum(map(len, references)))
    rows = np.zeros((len(starts) - 1, REFERENCE_LENGTH + 1), np.float32)
    for reference in references:
        _count(ngrams, reference, np.array([0, len(reference)]), True, rows)
    _count(ngrams, words, starts, False, rows)
    lengths = np.sort([len(reference) for reference in references])
    rows[:, REFERENCE_LENGTH] = lengths[np.abs(rows[:, [LENGTH]] - lengths).argmin(axis=1)]
    return rows


@kernel
def _count(ngrams: Records, words: Keys, starts: Ints, is_reference: bool, rows: Floats) -> None:
    for slot in range(len(ngrams)):
        ngrams[slot].user = -1
    for row in range(len(starts) - 1):
        for start in range(starts[row], starts[row + 1]):
            key = EMPTY_PHRASE
            for n in range(min(ORDER, starts[row + 1] - start)):
                key = extend(key, words[start + n])
                ngram = ngrams[find(ngrams, key)]
                ngram.used, ngram.user = (ngram.used if ngram.user == row else 0) + 1, row
                if is_reference:
                    ngram.key, ngram.allowed = key, max(ngram.allowed, ngram.used)
                else:
                    rows[row, n] += ngram.used <= ngram.allowed
                    rows[row, ORDER + n] += 1


def log_bleu(totals: Floats, softness: float = 1e-9) -> tuple[float, Floats]:
    """The logarithm of BLEU for summed statistics, and its gradient.

    `softness` rounds off the corner of the brevity penalty, for an optimiser that follows slopes.
    """
    smoothed = totals.astype(np.float64) + _SMOOTHING
    shortfall = smoothed[REFERENCE_LENGTH] / smoothed[LENGTH] - 1
    penalty = softness * np.logaddexp(0, shortfall / softness)
    slope = (1 + np.tanh(shortfall / softness / 2)) / 2
    gradient = np.concatenate((1 / smoothed[MATCHES], -1 / smoothed[TOTALS], [0])) / ORDER
    gradient[LENGTH] += slope * (shortfall + 1) / smoothed[LENGTH]
    gradient[REFERENCE_LENGTH] = -slope / smoothed[LENGTH]
    return float(np.log(smoothed[MATCHES] / smoothed[TOTALS]).mean() - penalty), gradient
