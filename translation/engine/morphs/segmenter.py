"""Splits written words into the pieces that a morph-based model translates."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from translation.engine.morphs.categories import Categories
from translation.engine.morphs.names import Example, Names, is_name_like
from translation.engine.text.casing import fold

MAX_WORD_LENGTH = 60
SUFFIX_LENGTH = 3  # without categories, a later morph this short is taken for a suffix
_REMEMBERED = 1 << 17  # words
_LETTER_COST = 3.0  # of spelling out a morph that the lexicon lacks
# A capitalised word is no name if its morphs explain it at less than this cost a letter.
_COMMON_IF_FIRST, _COMMON_ELSEWHERE = 2.2, 1.5


class Piece(NamedTuple):
    folded: str
    written: str
    is_suffix: bool = False


@dataclass(frozen=True)
class Morphology:
    """What is learnt of a language, as it is stored."""

    morphs: dict[str, int]
    whole: list[str] = field(default_factory=list)  # words frequent enough to be left unsplit
    suffixes: list[str] = field(default_factory=list)
    categories: dict[str, Any] | None = None
    names: list[Example] = field(default_factory=list)
    uninflected: list[str] = field(default_factory=list)  # endings of words


class Segmenter:
    def __init__(self, morphology: Morphology) -> None:
        total = max(1, sum(morphology.morphs.values()))
        self._costs = {morph: math.log(total / count) for morph, count in morphology.morphs.items()}
        self._new_morph = math.log(total) + _LETTER_COST
        self._whole, self._suffixes = set(morphology.whole), set(morphology.suffixes)
        self._categories = Categories(**morphology.categories) if morphology.categories else None
        self._morphology = morphology
        self._names = Names(morphology.names, (), morphology.uninflected)
        self.segment = lru_cache(_REMEMBERED)(self._viterbi)
        self.split = lru_cache(_REMEMBERED)(self._split)
        self._is_common = lru_cache(_REMEMBERED)(self._seems_common)

    def with_names(self, in_domain: Sequence[Example]) -> "Segmenter":
        """A segmenter that knows these names too, and shares this one's memory of words."""
        other = copy(self)
        other._names = Names(self._morphology.names, in_domain, self._morphology.uninflected)
        return other

    def _viterbi(self, word: str) -> tuple[list[str], float]:
        """The cheapest way to write a folded word as morphs, and its cost."""
        costs, starts, known = [0.0], [0], self._costs
        for end in range(1, len(word) + 1):
            best, best_start = math.inf, 0
            for start in range(end):
                own = known.get(word[start:end])
                if own is None:
                    own = self._new_morph + _LETTER_COST * (end - start)
                if costs[start] + own < best:
                    best, best_start = costs[start] + own, start
            costs.append(best)
            starts.append(best_start)
        morphs, end = [], len(word)
        while end:
            morphs.append(word[starts[end] : end])
            end = starts[end]
        return morphs[::-1], costs[-1]

    def _split(self, word: str) -> list[Piece]:
        """Split a word into pieces that join to give the folded word back."""
        folded = fold(word)
        if folded in self._whole or not _is_splittable(word) or word.isupper():
            return [Piece(folded, word)]
        morphs, _ = self.segment(folded)
        if self._categories:
            tagged = self._categories.analyse(morphs)
        else:
            tagged = [(m, len(m) <= SUFFIX_LENGTH or m in self._suffixes) for m in morphs]
        return [Piece(morph, morph, i > 0 and suffix) for i, (morph, suffix) in enumerate(tagged)]

    def analyse(self, word: str) -> list[Piece]:
        """Split a source word. Unlike in `split`, the pieces need not join up again."""
        stem, colon, ending = word.rpartition(":")
        if colon and stem.isalnum() and ending.isalpha() and ending.islower():  # EU:n
            return [Piece(fold(stem), stem), Piece(ending, ending, True)]
        if word.strip("-").isalpha():
            word = word.strip("-")
        if not is_name_like(word) or word.isupper() or self._is_common(word, _COMMON_ELSEWHERE):
            return self.split(word)
        # Morphs would turn an unknown name into nonsense. It only loses its ending.
        base, ending = self._names.split(fold(word))
        kept = len(word) - len(ending)
        return [Piece(base, word[:kept] + base[kept:])] + [Piece(ending, ending, True)] * bool(
            ending
        )

    def truecase(self, words: list[str]) -> list[str]:
        """Lower the capital of a common word that begins a sentence, lest it pass for a name."""
        for i, word in enumerate(words):
            begins = word.istitle() and not (
                i and (words[i - 1][-1].isalnum() or words[i - 1][-1] in ",@")
            )
            if begins and self._is_common(word, _COMMON_IF_FIRST):
                words[i] = word.lower()
        return words

    def _seems_common(self, word: str, limit: float) -> bool:
        folded = fold(word)
        if folded in self._whole or not _is_splittable(word):
            return word.isalpha()
        morphs, cost = self.segment(folded)
        return cost < limit * len(word) and len(morphs[0]) >= 3 and morphs[0] in self._costs


def _is_splittable(word: str) -> bool:
    return len(word) <= MAX_WORD_LENGTH and word.isalpha() and len(word.lower()) == len(word)
