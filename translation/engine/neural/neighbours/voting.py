"""Lets the stored states that are nearest to the decoder's vote for their tokens.

A sentence searches only the corrections that share most with it, so its cost does not grow with
their number. Each neighbour adds to its token's probability, before all are normalised again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints, run_starts
from translation.engine.memory.inverted_index import Postings
from translation.engine.memory.tokens import keys
from translation.engine.neural.neighbours.datastore import Datastore
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.network.int8 import Matrix, Rows
from translation.engine.neural.search import Guide

_NEIGHBOURS = 16
_MOST_CORRECTIONS, _MOST_ENTRIES = 96, 3_000  # that one sentence searches


@dataclass(frozen=True)
class Voting:
    """Holds the weights of a log-linear model of how much probability a neighbour adds."""

    bias: float = 0.75
    distance: float = 9.0  # against its cosine distance
    lag: float = 11.0  # against that, less the nearest one's
    likely_here: float = 0.53  # for its token's log probability in this sentence
    likely_there: float = -0.44  # and in its own, so that a surprising correction counts for more


# An adapter has learned most of what the neighbours know, and is seldom surprised by them.
AFTER_FINE_TUNING = Voting(bias=-0.4, distance=7.5, lag=10.0, likely_here=0.2, likely_there=-0.2)


class _Candidates(NamedTuple):
    keys: Matrix
    tokens: Ints
    scores: Floats


@dataclass(frozen=True)
class Neighbours:
    store: Datastore
    postings: Postings  # of the corrections' sources, numbered as in the store
    space: KeySpace
    voting: Voting

    def guide(self, texts: Sequence[str]) -> Guide:
        """Prepare the search for a batch of sentences."""
        candidates = [self._candidates(text) for text in texts]

        def guide(states: Floats, sentences: Ints, logits: Floats, normalisers: Floats) -> None:
            queries, starts = Rows.of(self.space.keys(states)), run_starts(sentences).tolist()
            for start, end in zip(starts, [*starts[1:], len(sentences)], strict=True):
                if own := candidates[sentences[start]]:
                    rows = slice(start, end)
                    cosines = own.keys.times(Rows(queries.numbers[rows], queries.scales[rows]))
                    self._vote(own, cosines, logits[rows], normalisers[rows])

        return guide

    def _candidates(self, text: str) -> _Candidates | None:
        related = self.postings.related(keys(text))[:_MOST_CORRECTIONS]
        places = self.store.places[related]
        related = related[np.cumsum(places["end"] - places["start"]) <= _MOST_ENTRIES]
        found = [own for own in map(self.store.entries, related.tolist()) if len(own)]
        if not found:
            return None
        numbers, scales, tokens, scores = (
            np.concatenate([own[name] for own in found])
            for name in ("key", "scale", "token", "score")
        )
        return _Candidates(Matrix.of_bytes(numbers, scales), tokens, scores)

    def _vote(self, own: _Candidates, cosines: Floats, logits: Floats, normalisers: Floats) -> None:
        count, weights = min(_NEIGHBOURS, len(own.tokens)), self.voting
        rows, nearest = (
            np.arange(len(logits))[:, None],
            np.argpartition(cosines, -count)[:, -count:],
        )
        distances, tokens = (1 - cosines[rows, nearest]) * self.space.sharpness, own.tokens[nearest]
        votes = (
            weights.bias
            - weights.distance * distances
            - weights.lag * (distances - distances.min(axis=1, keepdims=True))
            + weights.likely_here * (logits[rows, tokens] - normalisers[:, None])
            + weights.likely_there * own.scores[nearest]
        )
        np.logaddexp.at(logits, (rows, tokens), votes + normalisers[:, None])
        normalisers += np.logaddexp.reduce(votes, axis=1, initial=0)
