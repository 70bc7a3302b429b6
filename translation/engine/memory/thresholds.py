"""Chooses how similar an example must be to take over from the system, on held-out sentences."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from translation.engine.examples import Example
from translation.engine.memory.hybrid import LEAST_SIMILARITY, Memory, Thresholds
from translation.engine.metrics.scores import BLEU, CHRF
from translation.engine.output import Translate
from translation.engine.text.normalise import normalise

_LEVELS = 0.9, 0.8, 0.7, 0.6, LEAST_SIMILARITY
_MOST_SENTENCES = 400  # of a fold
_FEWEST_CHANGED = 5  # sentences; a gain on fewer may be luck
_NEVER = Thresholds(None, None)


class Trial(NamedTuple):
    """A memory and a system, and pairs that neither has seen."""

    memory: Memory
    system: Translate
    held_out: Sequence[Example]


class _Sentence(NamedTuple):
    memory: Memory
    system: Translate
    text: str
    references: list[str]


class _Gain(NamedTuple):
    chrf: float  # summed over sentences
    loses: bool  # on BLEU or chrF
    clear: bool


def choose_thresholds(trials: Iterable[Trial]) -> Thresholds:
    """Choose each method's threshold. A method is turned off if it loses anything to the system
    alone, and otherwise moves to the level that clearly gains most, if there is one."""
    sentences = [sentence for trial in trials for sentence in _with_a_match(trial)]
    references = [sentence.references for sentence in sentences]
    translations = cache(partial(_translations, sentences))

    def gain(old: Thresholds, new: Thresholds) -> _Gain:
        return _gain(translations(old), translations(new), references)

    best = _NEVER if gain(_NEVER, Thresholds()).loses else Thresholds()
    for method in ["merge", *["lin_ebmt"] * all(each.memory.lin_ebmt for each in sentences)]:
        options = [best._replace(**{method: level}) for level in _LEVELS]
        clear = {option: own.chrf for option in options if (own := gain(best, option)).clear}
        best = max(clear, key=clear.__getitem__, default=best)
    return best


def _with_a_match(trial: Trial) -> list[_Sentence]:
    references = defaultdict(list)
    for example in trial.held_out:
        references[normalise(example.source)].append(example.target)
    system = cache(trial.system)
    found: list[_Sentence] = []
    for text, targets in references.items():
        if len(found) < _MOST_SENTENCES and trial.memory.index.similar(text, 1, LEAST_SIMILARITY):
            found.append(_Sentence(trial.memory, system, text, targets))
    return found


def _translations(sentences: Sequence[_Sentence], thresholds: Thresholds) -> list[str]:
    return [
        replace(memory, thresholds=thresholds).translate(text, system).text
        for memory, system, text, _ in sentences
    ]


def _gain(old: Sequence[str], new: Sequence[str], references: Sequence[list[str]]) -> _Gain:
    """Measure what the new translations gain over the old, on the sentences that change."""
    changed = [i for i in range(len(old)) if old[i] != new[i]]
    if not changed:
        return _Gain(0, loses=False, clear=False)
    targets, sides = [references[i] for i in changed], [[s[i] for i in changed] for s in (old, new)]
    before, after = (BLEU.score(BLEU.statistics(side, targets)) for side in sides)
    theirs, ours = (CHRF.statistics(side, targets) for side in sides)
    gains = [CHRF.score(a[None]) - CHRF.score(b[None]) for a, b in zip(ours, theirs, strict=True)]
    loses = after < before or sum(gains) < 0
    clear = len(changed) >= _FEWEST_CHANGED and sum(gains) > math.hypot(*gains)  # a standard error
    return _Gain(sum(gains), loses, clear and not loses)
