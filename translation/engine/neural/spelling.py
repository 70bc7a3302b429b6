"""Fills in letters that a model's vocabulary lacks, such as the Ä and Ö that T5 cannot write.

Such a model writes its unknown token in their place, and the letters around it tell which is meant.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from translation.engine.neural.subwords import UNKNOWN, Subwords

Scorer = Callable[[list[str]], list[float]]  # gives each beginning its log probability
_WORD = re.compile(rf"[\w{UNKNOWN}]+")
_MOST_CAPITALS = 10
_LEAST_LEAD = 2.0  # in log probability, of the likeliest letter over the next


def unspellable(texts: Iterable[str], subwords: Subwords) -> list[str]:
    """List the words of people's translations that have a letter which the model lacks."""
    whole = " ".join(texts)
    lacking = {letter for letter in set(whole) if not subwords.spells(letter)}
    words = set(_WORD.findall(whole)) if lacking else ()
    return sorted(word for word in words if not lacking.isdisjoint(word))


class Speller:
    def __init__(self, subwords: Subwords, learned: Sequence[str]) -> None:
        self._subwords, self._learned = subwords, learned

    def fill(self, text: str, scorer: Scorer) -> str | None:
        """Replace each unknown token, or return None if there is no telling what one stands for."""
        for word in reversed([each for each in _WORD.finditer(text) if UNKNOWN in each[0]]):
            before, after = text[: word.start()], text[word.end() :]
            if not (spelt := self._as_written(word[0]) or self._capital(before, word[0], scorer)):
                return None
            text = before + spelt + after
        return text

    def _as_written(self, word: str) -> str | None:
        """Find the word among those that people wrote."""
        pattern = re.compile("(.+?)".join(map(re.escape, word.split(UNKNOWN))))
        for found in filter(None, map(pattern.fullmatch, self._learned)):
            if not any(map(self._subwords.spells, "".join(found.groups()))):
                return found[0]
        return None

    def _capital(self, before: str, word: str, scorer: Scorer) -> str | None:
        """Begin the word with the capital whose small letter the model clearly prefers there."""
        rest = word.removeprefix(UNKNOWN)
        if UNKNOWN in rest or not self._lacking:
            return None
        scores = scorer([before + letter + rest for letter in self._lacking])
        (best, letter), *others = sorted(zip(scores, self._lacking, strict=True), reverse=True)
        clear = all(best - score >= _LEAST_LEAD for score, _ in others)
        return letter.upper() + rest if clear else None

    @cached_property
    def _lacking(self) -> list[str]:
        """List the commonest small letters whose capitals the model lacks."""
        letters = Counter("".join(self._subwords.side.pieces)).most_common()
        small = (letter for letter, _ in letters if letter.islower() and len(letter.upper()) == 1)
        return [own for own in small if not self._subwords.spells(own.upper())][:_MOST_CAPITALS]
