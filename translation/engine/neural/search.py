"""Beam search, whose beam narrows wherever the model is sure (Freitag and Al-Onaizan 2017)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.kernels.jit import vector_kernel
from translation.engine.neural.network.transformer import (
    LONGEST,
    Tensor,
    Tokens,
    Transformer,
    Visible,
)
from translation.engine.neural.subwords import Subwords

# Given the rows' states and sentences, changes their logits and log normalisers in place.
Guide = Callable[[Floats, Ints, Floats, Floats], None]
_BANNED = -1e9
_SCORED_AT_ONCE = 256  # tokens
_NEGLIGIBLE = 14.0  # below the best logit


@dataclass(frozen=True)
class Search:
    beam: int = 4
    margin: float = 1.0  # in log probability; what falls further behind the best is dropped
    allows_unknown: bool = True
    longest_repeat: int = LONGEST  # tokens that may occur twice in the same order
    exhaustive: bool = False  # it goes on until it has a beam's worth of translations


class Hypothesis(NamedTuple):
    score: float  # its log probability
    tokens: tuple[int, ...]

    @property
    def mean(self) -> float:
        """The score for each token, counting the end of the sentence."""
        return self.score / (len(self.tokens) + 1)


class _Candidate(NamedTuple):
    score: float
    parent: int  # its row in the last step
    token: int


def beam_search(
    network: Transformer,
    sources: Sequence[Tokens],
    target: Subwords,
    search: Search,
    guide: Guide | None = None,
) -> list[list[Hypothesis]]:
    """List each source's translations, best first. One that never comes to an end has none."""
    cache, bans, side = network.encode(sources), _bans(target, search), target.side
    limits = [min(LONGEST - len(side.before), 3 * len(source) + 10) for source in sources]
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    live = [Hypothesis(0.0, ())] * len(sources)
    sentences, history = np.arange(len(sources)), np.zeros((len(sources), 0), np.int64)
    while live:
        count, position = history.shape
        history = np.column_stack((history, cache.decoded + np.arange(count)))
        tokens = np.array([own.tokens[-1] if own.tokens else side.before[position] for own in live])
        positions = np.full(count, position)
        states = network.decode(
            cache, tokens, sentences, Visible(history, positions + 1, positions)
        )
        if position + 1 < len(side.before):
            continue
        logits = network.device.numpy(network.logits(states)) + bans
        normalisers = log_normalisers(logits)
        if guide:
            guide(network.device.numpy(states), sentences, logits, normalisers)
        kept = []
        for sentence, own in _candidates(live, sentences, logits, normalisers, search).items():
            going_on = _prune(own, live, finished[sentence], side.after[0], search)
            kept += going_on if position < limits[sentence] else []
        live = [Hypothesis(score, (*live[parent].tokens, token)) for score, parent, token in kept]
        parents = [each.parent for each in kept]
        sentences, history = sentences[parents], history[parents]
    return [sorted(own, key=lambda each: -each.mean) for own in finished]


def _bans(target: Subwords, search: Search) -> Floats:
    bans = np.where(target.written, 0, _BANNED).astype(np.float32)
    bans[target.side.after[0]] = 0
    bans[target.side.unknown] = 0 if search.allows_unknown else _BANNED
    return bans


def _candidates(
    live: Sequence[Hypothesis], sentences: Ints, logits: Floats, normalisers: Floats, search: Search
) -> dict[int, list[_Candidate]]:
    """Extend each hypothesis by its likeliest tokens, and group the results by sentence."""
    for row, own in enumerate(live if search.longest_repeat < LONGEST else ()):
        logits[row, _repeating(own.tokens, search.longest_repeat)] = _BANNED
    tokens = np.zeros((len(live), search.beam + 1), np.int64)
    best = np.full(tokens.shape, _BANNED, np.float32)
    _top(logits, best, tokens)
    scores = (best - normalisers[:, None]).tolist()
    grouped = defaultdict(list)
    for row, (own, sentence) in enumerate(zip(live, sentences.tolist(), strict=True)):
        for score, token in zip(scores[row], tokens[row].tolist(), strict=True):
            grouped[sentence].append(_Candidate(own.score + score, row, token))
    return grouped


def _repeating(tokens: tuple[int, ...], length: int) -> list[int]:
    """List the tokens that have followed the last `length` before."""
    ending = tokens[-length:]
    return [tokens[i] for i in range(length, len(tokens)) if tokens[i - length : i] == ending]


def _prune(
    candidates: list[_Candidate],
    live: Sequence[Hypothesis],
    finished: list[Hypothesis],
    end: int,
    search: Search,
) -> list[_Candidate]:
    """Add a sentence's ended candidates to `finished`, and return those worth going on with."""
    candidates.sort(key=lambda each: -each.score)
    near = [c for c in candidates[: search.beam] if c.score >= candidates[0].score - search.margin]
    finished += [Hypothesis(c.score, live[c.parent].tokens) for c in near if c.token == end]
    going_on = [each for each in near if each.token != end]
    if not finished or (search.exhaustive and len(finished) < search.beam):
        return going_on
    length, best = len(live[0].tokens) + 2, max(each.mean for each in finished)
    return [each for each in going_on if each.score / length > best]


def token_scores(network: Transformer, states: Tensor, tokens: Ints) -> Floats:
    """Compute the log probability of the token that follows each state."""
    scores = np.empty(len(tokens), np.float32)
    for start in range(0, len(tokens), _SCORED_AT_ONCE):
        part = slice(start, start + _SCORED_AT_ONCE)
        logits = np.ascontiguousarray(network.device.numpy(network.logits(states[part])))
        scores[part] = logits[np.arange(len(logits)), tokens[part]] - log_normalisers(logits)
    return scores


def log_normalisers(logits: Floats) -> Floats:
    normalisers: Floats = logits.max(axis=1)
    _add_log_sums(logits, normalisers)
    return normalisers


@vector_kernel
def _add_log_sums(logits: Floats, best: Floats) -> None:
    for row in range(len(logits)):
        total, least = 0.0, best[row] - _NEGLIGIBLE
        for logit in logits[row]:
            if logit > least:
                total += np.exp(logit - best[row])
        best[row] += np.log(total)


@vector_kernel
def _top(logits: Floats, best: Floats, tokens: Ints) -> None:
    """Keep each row's largest values in falling order, by insertion."""
    last = best.shape[1] - 1
    for row in range(len(logits)):
        least = best[row, last]
        for token in range(logits.shape[1]):
            if logits[row, token] > least:
                place = last
                while place and best[row, place - 1] < logits[row, token]:
                    best[row, place], tokens[row, place] = (
                        best[row, place - 1],
                        tokens[row, place - 1],
                    )
                    place -= 1
                best[row, place], tokens[row, place] = logits[row, token], token
                least = best[row, last]
