"""Learns a profile from a domain's sentences, and chooses the profile that fits a text.

A profile says how much likelier each run of letters is in the domain than in general text. Each is
made without the others, so one project's new text changes no other's profile.
"""

import io
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from translation.engine.classifier.grams import Counts, grams
from translation.engine.kernels.arrays import Floats, Ints, look_up

DISCOUNT = 0.9  # taken from each count, and given to general text
MOST_GRAMS = 100_000
UNSEEN_COUNT = 0.3  # of a run that the general text lacks
UNIFORM = 1e-5  # the chance of any run where there is no general text
SHARES = (1.0, 0.7, 0.5, 0.3, 0.15)  # of the domain in its mixture with general text
FOLDS, PASSAGE, MISSED = 5, 5, 0.05


class Profile(NamedTuple):
    keys: Ints
    weights: Floats  # logarithms of the ratio
    unseen: float  # the weight of any other run
    bar: float = 0.0  # the mean weight that a text must exceed

    def score(self, found: Ints) -> float:
        weights = look_up(self.keys, self.weights, found, self.unseen)
        return float(weights.mean()) if len(found) else self.unseen

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, keys=self.keys, weights=self.weights, levels=[self.unseen, self.bar])
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(arrays["keys"], arrays["weights"], *arrays["levels"].tolist())


def learn(sentences: Sequence[str], general: Counts) -> Profile:
    """Learn a domain's profile, with the bar that a text's score must pass to belong to it.

    The bar is at even odds, or lower if the domain's own new text would often fail that, as it does
    where general text is much like it. Without general text, its own text alone sets the bar.
    """
    whole, scores = _Estimate.of(sentences, general), _cross_validated(sentences, general)
    if len(scores[SHARES[0]]) < FOLDS:
        return whole.mixed(SHARES[0])
    share = max(SHARES, key=lambda each: sum(scores[each]))
    bar = float(np.quantile(scores[share], MISSED))
    return whole.mixed(share)._replace(bar=min(0.0, bar) if len(general.keys) else bar)


class _Estimate(NamedTuple):
    keys: Ints
    own: Floats  # each run's chance in the domain, after absolute discounting
    usual: Floats  # and in general text

    @classmethod
    def of(cls, sentences: Sequence[str], general: Counts) -> Self:
        keys, counts = Counts.of(sentences)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_GRAMS])
        usual = np.full(len(kept), UNIFORM)
        if len(general.keys):
            usual = look_up(*general, keys[kept], UNSEEN_COUNT) / general.counts.sum()
        return cls(keys[kept], (counts[kept] - DISCOUNT) / max(1, counts.sum()), usual)

    def mixed(self, share: float) -> Profile:
        """Make a profile of this estimate mixed with general text, which gets the discounts too."""
        rest = 1 - share * self.own.sum()
        weights = np.log(share * self.own / self.usual + rest)
        return Profile(self.keys, weights.astype(np.float32), float(np.log(rest)))


def _cross_validated(sentences: Sequence[str], general: Counts) -> dict[float, list[float]]:
    """Score held-out passages at each share. Folds are runs, since neighbours share a document."""
    scores: dict[float, list[float]] = {share: [] for share in SHARES}
    for fold in range(FOLDS):
        start, end = (len(sentences) * each // FOLDS for each in (fold, fold + 1))
        estimate = _Estimate.of([*sentences[:start], *sentences[end:]], general)
        firsts = range(start, end - PASSAGE + 1, PASSAGE)
        passages = [grams(sentences[first : first + PASSAGE]) for first in firsts]
        for share in SHARES:
            scores[share] += map(estimate.mixed(share).score, passages)
    return scores


class Choice(NamedTuple):
    nearest: int  # its place among the profiles
    fits: bool  # or else the text is of none of these


def choose(profiles: Sequence[Profile], sentences: Sequence[str]) -> Choice:
    found = np.sort(grams(sentences))  # which makes the searches quicker
    scores = [profile.score(found) for profile in profiles]
    fitting = [i for i, profile in enumerate(profiles) if scores[i] > profile.bar]
    return Choice(max(fitting or range(len(profiles)), key=scores.__getitem__), bool(fitting))
