"""Chooses the sentences worth a volunteer's time, by length, by rules and by an even sample."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import regex

from translation.engine.text.tokeniser import UNSPACED

NOT_SAMPLED = "not in the sample"
_UNSPACED = regex.compile(UNSPACED)
_LETTER = regex.compile(r"\p{L}")
_LONGEST_WORD = 50
_LONG_WORD = regex.compile(rf"(?V1)[\p{{L}}--{UNSPACED}]{{{_LONGEST_WORD + 1}}}")


class Rule(NamedTuple):
    reason: str  # in words that follow "left out 3"
    applies: Callable[[str], object]


RULES = {
    "no_letters": Rule("with no letters", lambda text: not _LETTER.search(text)),
    "fragment": Rule("beginning with a comma or the like", regex.compile(r"[,;)\]]").match),
    "garbled": Rule("with garbled letters", regex.compile("\ufffd|Ã[¡-¿]|â€").search),
    "noise": Rule(
        "beginning with noise such as hhh", regex.compile(r"(?![wivx])(\p{Ll})\1{2,} ").match
    ),
    "long_word": Rule(
        f"with a word of over {_LONGEST_WORD} letters",
        lambda text: max(map(len, text.split())) > _LONGEST_WORD and _LONG_WORD.search(text),
    ),
    "numbers": Rule(
        "beginning with a row of numbers", regex.compile(r"\d{3,} \d{1,2} |(\d+ ){4}").match
    ),
}


def length(text: str) -> int:
    """Count the words. Where a script has no spaces, two characters count as one."""
    return max(text.count(" ") + 1, len(_UNSPACED.findall(text)) // 2 if max(text) > "฀" else 0)


@dataclass(frozen=True)
class Selection:
    min_words: int
    max_words: int
    rules: Collection[str]

    def objection(self, text: str, words: int) -> str:
        """Say why the sentence is left out, or return "" if it is kept."""
        if words < self.min_words:
            return f"shorter than {self.min_words} words"
        if words > self.max_words:
            return f"longer than {self.max_words} words"
        return next((RULES[name].reason for name in self.rules if RULES[name].applies(text)), "")


def quotas(available: Mapping[int, int], size: int) -> Counter[int]:
    """Share a sample evenly among sentence lengths. Other lengths make up for a rare one."""
    taken: Counter[int] = Counter()
    scarcest_first = sorted(available, key=lambda words: (available[words], -words))
    for done, words in enumerate(scarcest_first):
        taken[words] = min(available[words], size // (len(available) - done))
        size -= taken[words]
    return taken


def lot(text: str, seed: int) -> int:
    """Give a text its random rank in a sample, which does not depend on the order of the file."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {text}".encode(), digest_size=8).digest())
