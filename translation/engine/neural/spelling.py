"""Fills in letters that a model's vocabulary lacks, such as the Ä and Ö that T5 cannot write.

Such a model writes its unknown token in their place, and the letters around it tell which is meant.
"""

import re
from collections.abc import Iterable, Sequence

from translation.engine.neural.subwords import UNKNOWN, Subwords

_WORD = re.compile(rf"[\w{UNKNOWN}]+")
_LEAST_CONTEXT = 2  # letters


def unspellable(texts: Iterable[str], subwords: Subwords) -> list[str]:
    """List the words of people's translations that have a letter which the model lacks."""
    whole = " ".join(texts)
    lacking = {letter for letter in set(whole) if not subwords.spells(letter)}
    words = set(_WORD.findall(whole)) if lacking else ()
    return sorted(word for word in words if not lacking.isdisjoint(word))


class Speller:
    def __init__(self, subwords: Subwords, learned: Sequence[str]) -> None:
        self._subwords, self._learned = subwords, learned

    def fill(self, text: str) -> str | None:
        """Replace each unknown token, or return None if there is no telling what one stands for."""
        if UNKNOWN in text:
            text = _WORD.sub(
                lambda word: self._word(word[0]) if UNKNOWN in word[0] else word[0], text
            )
        return None if UNKNOWN in text else text

    def _word(self, word: str) -> str:
        """Find the word among those that people wrote, or else its like in lower case."""
        pattern = re.compile("(.+?)".join(map(re.escape, word.split(UNKNOWN))))
        for found in filter(None, map(pattern.fullmatch, self._learned)):
            if not any(map(self._subwords.spells, "".join(found.groups()))):
                return found[0]
        left, _, right = word.partition(UNKNOWN)
        if left != left.upper():
            return word
        sample = " ".join([*self._learned, self._subwords.text]).lower()
        for reach in range(max(len(left), len(right)), 0, -1):
            before, after = left[-reach:].lower(), right[:reach].lower()
            if len(before + after) < _LEAST_CONTEXT:
                break
            for letter in re.findall(rf"{re.escape(before)}(\w){re.escape(after)}", sample):
                if not self._subwords.spells(letter.upper()):
                    return f"{left}{letter.upper()}{right}"
        return word
