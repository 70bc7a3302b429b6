"""Picks the promising rules among the candidates, and describes each by its features."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from translation.engine.post_editing.evidence import Candidate, Trial
from translation.engine.post_editing.extraction import Correction, are_alike
from translation.engine.post_editing.rules import ANYWHERE, Context, Edit, Rule
from translation.engine.post_editing.words import Keys, stem

_SUPPORT = 1.5  # sentences, by weight, in which an edit must have been made
_SHARE = 0.3  # of the sentences in which it could have been
_PRIOR_TRIALS = 2.0  # imagined trials that gained nothing


class Features(NamedTuple):
    """What is known of a rule. Most fields tell an error from one reviewer's taste."""

    constant: float
    gain: float  # the mean over its trials, smoothed
    unopposed: float  # it never did harm
    rewritten: float  # how much else was changed where it was made
    pads: float  # it only adds or removes words
    name: float  # it writes a name
    unwritten: float  # no person has written one of the old words
    term: float  # and the new words are no respelling of it
    unknown: float  # the system has never written one of the new words
    cognate: float  # how much more like the trigger the new words are than the old
    human: float  # how often people write the new words for the trigger
    machine: float  # how often the system does


class _Tally(NamedTuple):
    tried: float
    gain: float
    made: float


class Judge:
    """Weighs candidate rules on the corrections that have a weight above zero."""

    def __init__(self, corrections: Sequence[Correction], weights: Sequence[float]) -> None:
        self._weights = weights
        seen = [(i, correction) for i, correction in enumerate(corrections) if weights[i]]
        self._sources = _index((i, correction.stems) for i, correction in seen)
        self._drafts = _index((i, correction.draft.keys) for i, correction in seen)
        self._targets = _index((i, correction.target.keys) for i, correction in seen)

    def rules(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Rule, Features]]:
        for candidate in candidates:
            for context, trials in self._promising(candidate).items():
                features = self._features(candidate.edit, context, trials)
                yield Rule(candidate.edit, context, candidate.spelling, features.gain), features

    def _tally(self, trials: Sequence[Trial]) -> _Tally:
        tried = gain = made = 0.0
        for trial in trials:
            weight = self._weights[trial.correction]
            tried += weight
            gain += weight * trial.gain
            made += weight * trial.made
        return _Tally(tried, gain, made)

    def _is_promising(self, trials: Sequence[Trial]) -> bool:
        tried, gain, made = self._tally(trials)
        return gain > 0 and made >= _SUPPORT and made >= _SHARE * tried

    def _promising(self, candidate: Candidate) -> dict[Context, list[Trial]]:
        """Pick a candidate's promising contexts. If a source word explains the right changes, other
        contexts must prove themselves without it, which keeps a term to one sense."""
        found = {c: trials for c, trials in candidate.trials.items() if self._is_promising(trials)}
        merits = {
            context: (
                round(self._tally(trials).gain, 6),
                context == ANYWHERE,
                bool(context.trigger),
                self._share(self._targets, candidate.edit.new, context.trigger),
            )
            for context, trials in found.items()
        }
        best = max(merits, key=merits.__getitem__, default=ANYWHERE)
        if not best.trigger:
            return found
        explained = {trial.correction for trial in found[best]}
        rest = {
            context: [trial for trial in trials if trial.correction not in explained]
            for context, trials in found.items()
        }
        return {c: trials for c, trials in rest.items() if self._is_promising(trials)} | {
            best: found[best]
        }

    def _share(self, index: dict[str, set[int]], words: Keys, trigger: str) -> float:
        """Compute the share of the sentences with the trigger that have these words too."""
        if not trigger or not words:
            return 0.0
        triggered = self._sources[trigger]
        return len(triggered.intersection(*(index[word] for word in words))) / (len(triggered) + 1)

    def _features(self, edit: Edit, context: Context, trials: Sequence[Trial]) -> Features:
        tried, gain, made = self._tally(trials)
        weighted = [(self._weights[trial.correction], trial) for trial in trials]
        old, new = "".join(edit.old), "".join(edit.new)
        likeness = [Indel.normalized_similarity(context.trigger, stem(x)) for x in (old, new)]
        unwritten = not all(self._targets[word] for word in edit.old)
        return Features(
            constant=1.0,
            gain=gain / (tried + _PRIOR_TRIALS),
            unopposed=not any(weight and trial.gain < 0 for weight, trial in weighted),
            rewritten=sum(w * trial.rewritten for w, trial in weighted if trial.made) / made,
            pads=edit.pads(),
            name=any(word[0].isupper() for word in edit.new) and old.lower() != new.lower(),
            unwritten=unwritten,
            term=unwritten and not edit.pads() and not are_alike(old, new),
            unknown=not all(self._drafts[word] for word in edit.new),
            cognate=likeness[1] - likeness[0] if context.trigger and new else 0.0,
            human=self._share(self._targets, edit.new, context.trigger),
            machine=self._share(self._drafts, edit.new, context.trigger),
        )


def _index(sentences: Iterable[tuple[int, Iterable[str]]]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for i, words in sentences:
        for word in words:
            index[word].add(i)
    return index
