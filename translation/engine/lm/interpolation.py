"""Mixes two Kneser-Ney models linearly into one back-off model that Moses can load."""

import numpy as np

from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Floats, Ints, offsets, sums
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.ngrams import NGRAM, UNKNOWN, NGrams, sort_keys

_EM_STEPS = 50


def fit_share(first: LanguageModel, second: LanguageModel, held_out: Text) -> float:
    """Find by EM the second model's share of the mixture under which the text is likeliest."""
    chances = []
    for lm in (first, second):
        known = np.insert(
            lm.word_ids(held_out.vocabulary)[held_out.words] != UNKNOWN, held_out.starts[1:], True
        )
        chances.append(np.exp(lm.score(held_out)) * known)
    ours, theirs = np.array(chances)[:, np.any(chances, axis=0)]
    share = 0.5
    for _ in range(_EM_STEPS):
        share = float(np.mean(share * theirs / (share * theirs + (1 - share) * ours)))
    return min(max(share, 0.01), 0.99)


def interpolate(first: NGrams, second: NGrams, share: float) -> NGrams:
    """Mix two models: exactly for the n-grams of either, and by back-off for the rest, as SRILM."""
    vocabulary, second_ids = first.vocabulary.joined(second.vocabulary)
    size = len(vocabulary)
    models = _Member(first, np.arange(len(first.vocabulary))), _Member(second, second_ids)
    orders = [np.zeros(1, NGRAM)]
    keys, suffixes, mixed = np.zeros(1, np.int64), np.zeros(1, np.int64), np.array([1 / size])
    for order in range(1, first.order + 1):
        shorter_keys, shorter = keys, mixed
        keys = np.union1d(*(model.keys(order) for model in models))
        contexts, words = keys >> 32, keys & 0xFFFFFFFF
        if order > 1:
            suffixes = np.searchsorted(shorter_keys, sort_keys(suffixes[contexts], words))
        else:
            suffixes = contexts
        ours, theirs = (model.advance(order, keys, suffixes) for model in models)
        mixed = (1 - share) * ours + share * theirs

        spare, spare_below = (
            1 - sums(contexts, own, len(shorter)) for own in (mixed, shorter[suffixes])
        )
        orders[-1]["backoff"] = np.log(np.maximum(spare, 1e-9) / np.maximum(spare_below, 1e-9))
        rows = np.zeros(len(keys), NGRAM)
        rows["context"], rows["word"] = contexts + sum(map(len, orders[:-1])), words
        rows["probability"] = np.log(mixed)
        orders.append(rows)
    orders[0]["backoff"] = 0
    ends = offsets(np.array([len(rows) for rows in orders]))[1:]
    return NGrams(vocabulary, np.concatenate(orders), ends)


class _Member:
    """One model's view of the mixture's n-grams, an order at a time."""

    def __init__(self, ngrams: NGrams, word_ids: Ints) -> None:
        self._ngrams, self._word_ids = ngrams, word_ids
        self._places = np.zeros(len(ngrams.rows), np.int64)  # of each row, within its mixed order
        # A word that this model lacks gets nothing from it.
        self._chances: Floats = np.zeros(1)
        self._backoffs = np.ones(1)

    def keys(self, order: int) -> Ints:
        rows = self._ngrams.rows[self._rows(order)]
        return sort_keys(self._places[rows["context"]], self._word_ids[rows["word"]])

    def advance(self, order: int, keys: Ints, suffixes: Ints) -> Floats:
        """This model's probability for each n-gram of the mixture."""
        rows = self._ngrams.rows[self._rows(order)]
        own = self._places[self._rows(order)] = np.searchsorted(keys, self.keys(order))
        chances: Floats = self._backoffs[keys >> 32] * self._chances[suffixes]
        chances[own] = np.exp(rows["probability"], dtype=float)
        self._backoffs = np.ones(len(keys))
        self._backoffs[own] = np.exp(rows["backoff"], dtype=float)
        self._chances = chances
        return chances

    def _rows(self, order: int) -> slice:
        return slice(*self._ngrams.order_ends[order - 1 : order + 1])
