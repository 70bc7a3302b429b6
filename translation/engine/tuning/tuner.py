"""Decodes, optimises and decodes again, then checks the result on sentences that it never saw."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import exp
from typing import NamedTuple

import numpy as np

from translation.engine.decoder.decoder import Decoder, Search
from translation.engine.decoder.features import Feature, Kind, weight_vector, with_weights
from translation.engine.kernels.arrays import Floats, Keys
from translation.engine.parallel import cores
from translation.engine.tuning.bleu import log_bleu, statistics
from translation.engine.tuning.minimum_risk import Candidates, optimise

ROUNDS = 6
LIST_SIZE = 100
_CHECK_EVERY = 5  # one sentence in so many is kept for the final check
SEARCH = Search(stack_size=40, beam=8.0, list_beam=8.0)


class Sentence(NamedTuple):
    tokens: Sequence[str]
    references: Sequence[Keys]
    system: int  # which of the systems has not been trained on it


class Tuned(NamedTuple):
    weights: Floats
    bleu_before: float  # on the check sentences, in the model's tokens
    bleu_after: float


def tune(
    systems: Sequence[Sequence[Feature]],
    sentences: Sequence[Sentence],
    progress: Callable[[str], None],
) -> Tuned:
    """Find one set of weights for systems that differ only in what they were trained on."""
    start = weights = weight_vector(systems[0])
    free = np.array([f.kind != Kind.UNKNOWN_PENALTY for f in systems[0] for _ in f.weights])
    check = sentences[::_CHECK_EVERY]
    fit = [sentence for i, sentence in enumerate(sentences) if i % _CHECK_EVERY]
    pool: list[Candidates] = []
    tried = []
    for number in range(ROUNDS):
        lists = _decode(systems, weights, fit, LIST_SIZE)
        tried.append((_bleu(lists), number, weights))
        progress(f"Tuning, round {number + 1} of {ROUNDS}: BLEU {tried[-1][0]:.2f}")
        pool = [old.plus(new) for old, new in zip(pool, lists, strict=True)] if pool else lists
        weights = optimise(pool, start, weights, free)
    tried.append((_bleu(_decode(systems, weights, fit, 1)), ROUNDS, weights))
    _, _, best = max(tried)
    before, after = (_bleu(_decode(systems, own, check, 1)) for own in (start, best))
    return Tuned(best, before, after) if after > before else Tuned(start, before, before)


def _decode(
    systems: Sequence[Sequence[Feature]], weights: Floats, sentences: Sequence[Sentence], count: int
) -> list[Candidates]:
    decoders = [Decoder(with_weights(features, weights), SEARCH) for features in systems]

    def candidates(sentence: Sentence) -> Candidates:
        results = decoders[sentence.system].decode(sentence.tokens, count, distinct=True)
        values = results.values().astype(np.float32)
        return Candidates(values, statistics(*results.word_keys(), sentence.references))

    with ThreadPoolExecutor(cores()) as threads:
        return list(threads.map(candidates, sentences))


def _bleu(lists: Sequence[Candidates]) -> float:
    return 100 * exp(log_bleu(np.sum([own.statistics[0] for own in lists], axis=0))[0])
