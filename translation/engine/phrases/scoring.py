"""Computes translation and reordering scores from the counts of phrase pairs."""

import numpy as np

from translation.engine.alignment.lexicon import Lexicon
from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Floats, Keys, Records, sums
from translation.engine.phrases.extraction import PairCounts
from translation.engine.phrases.literals import Literals
from translation.engine.phrases.table import ORIENTATIONS, span_sums

_ORIENTATION_PRIOR = 0.5


class Scorer:
    """Moses's four scores: p(f|e), lex(f|e), p(e|f), lex(e|f).

    Unless `plain`, low counts are discounted, a fifth score marks rare pairs, and pairs that lose
    a number or a bracket are not kept.
    """

    def __init__(self, bitext: Bitext, lexicon: Lexicon, plain: bool) -> None:
        self._lexical = [np.cumsum(np.append(0, side)) for side in lexicon.token_weights(bitext)]
        self._literals = None if plain else Literals(bitext)

    def sound(self, counts: PairCounts) -> PairCounts:
        if self._literals is None:
            return counts
        return counts.take(np.flatnonzero(self._literals.are_kept(counts.pairs)))

    def __call__(self, pairs: Records, source_totals: Floats, target_totals: Floats) -> Floats:
        counts, extra = pairs["count"], []
        if self._literals:
            counts, extra = counts * counts / (counts + 1), [-1 / np.maximum(counts, 1)]
        inverse = np.log(counts / target_totals), span_sums(self._lexical[0], pairs, "source")
        direct = np.log(counts / source_totals), span_sums(self._lexical[1], pairs, "target")
        return np.column_stack((*inverse, *direct, *extra)).astype(np.float32)


def totals_by(keys: Keys, counts: Floats) -> Floats:
    """For each pair, the summed count of the pairs that share its key."""
    _, groups = np.unique(keys, return_inverse=True)
    return sums(groups, counts)[groups]


def reordering_scores(orientations: Floats) -> Floats:
    smoothed = orientations + np.float32(_ORIENTATION_PRIOR)
    scores: Floats = np.log(smoothed / (smoothed[:, :1] + smoothed[:, 1:2] + smoothed[:, 2:3]))
    return scores


def orientation_counts(pairs: Records, scores: Floats) -> Floats:
    """The inverse of `reordering_scores`."""
    totals = pairs["count"][:, None] + np.float32(ORIENTATIONS * _ORIENTATION_PRIOR)
    counts: Floats = np.maximum(np.exp(scores) * totals - np.float32(_ORIENTATION_PRIOR), 0)
    return counts
