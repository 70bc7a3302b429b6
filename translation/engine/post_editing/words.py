"""Splits text in any language, tokenised or not, into the words that rules match."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from translation.engine.text.patterns import CODE, LETTER
from translation.engine.text.tokeniser import DOUBLE_QUOTES, ENGLISH_CLITIC, UNSPACED

Keys = tuple[str, ...]
OPAQUE = "<opaque>"  # the key of every address, placeholder, tag and code
EDGE = "<edge>"  # what stands before the first word and after the last
_STEM = 5

_TOKEN = regex.compile(
    # The first branch only saves time, on the plain words that most text consists of.
    rf"(?V1)[A-Za-z]++(?= )|(?P<opaque>{CODE})|(?P<number>[0-9]+(?:[.,:][0-9]+)*{LETTER}*)"
    rf"|{LETTER}[{LETTER}0-9]*(?:['’]t\b)?|(?<!^|[(\[]){ENGLISH_CLITIC}\b"
    r"""|(?P<quote>(?<![^\s(\[])["'](?=\S))|(?=\S)\X"""
)
_UNSPACED = regex.compile(UNSPACED)
_SOURCE_WORD = regex.compile(rf"(?V1){LETTER}+|(?=({UNSPACED}{{2}})).")
_ZEROS = str.maketrans("123456789", "0" * 9)
_OPENING = "<opening>"  # after a straight quotation mark, in the key of one that opens
SENTENCE_ENDS = frozenset(".!?")
_PAIRED = frozenset("()[]{}「」『』（）" + DOUBLE_QUOTES)
_LONGEST_TITLE = 3  # letters, as in Mrs.


class Words(NamedTuple):
    """A text with the key and span of each word. A number's key is its shape, such as 00.0, and a
    capital that only opens a sentence is not in the key."""

    text: str
    keys: Keys
    spans: list[tuple[int, int]]
    openers: list[int]  # the positions of the words that begin a sentence

    def key(self, position: int) -> str:
        return self.keys[position] if 0 <= position < len(self.keys) else EDGE

    def written(self, start: int, end: int) -> str:
        return self.text[self.spans[start][0] : self.spans[end - 1][1]] if start < end else ""

    def opener_in(self, start: int, end: int) -> int | None:
        """The position of the first word among these, if the sentence begins with it."""
        for i in range(start, end):
            if is_word(self.keys[i]) or self.keys[i] in SENTENCE_ENDS:
                return i if i in self.openers else None
        return None

    def gap(self, position: int) -> str:
        """The white space between a word and the one before it."""
        if not 0 < position < len(self.keys):
            return ""
        return self.text[self.spans[position - 1][1] : self.spans[position][0]]

    def truecased(self, names: Container[str]) -> "Words":
        keys = list(self.keys)
        for i in self.openers:
            if keys[i] not in names and keys[i].istitle():
                keys[i] = keys[i].lower()
        return self._replace(keys=tuple(keys))


def split(text: str) -> Words:
    keys: list[str] = []
    spans: list[tuple[int, int]] = []
    openers: list[int] = []
    opening = True
    for match in _TOKEN.finditer(text):
        key = match[0]
        if kind := match.lastgroup:
            key = OPAQUE if kind == "opaque" else key + _OPENING if kind == "quote" else masked(key)
        if opening and is_word(key):
            opening = False
            if key[0].isalpha():
                openers.append(len(keys))
        elif key in SENTENCE_ENDS:
            titled = keys and len(keys[-1]) <= _LONGEST_TITLE and keys[-1].istitle()
            opening = not (titled and key == ".")
        keys.append(key)
        spans.append(match.span())
    return Words(text, tuple(keys), spans, openers)


def names_in(texts: Iterable[Words], copied: Iterable[str]) -> frozenset[str]:
    """The words that mostly have a capital where no sentence begins, or are `copied` with one."""
    counts = Counter(copied)
    opening: Counter[str] = Counter()
    for words in texts:
        counts.update(words.keys)
        opening.update(words.keys[i] for i in words.openers)
    counts -= opening
    return frozenset(key for key, n in counts.items() if key.istitle() and n > counts[key.lower()])


def stem(word: str) -> str:
    return word[:_STEM].lower()


def stems_of(source: str) -> frozenset[str]:
    """The beginnings of its words, or pairs of characters where a script has no spaces."""
    return frozenset(stem(match[1] or match[0]) for match in _SOURCE_WORD.finditer(source))


@lru_cache(maxsize=4096)
def is_unspaced(key: str) -> bool:
    return bool(_UNSPACED.match(key))


def is_word(key: str) -> bool:
    return key[0].isalnum() or key == OPAQUE


def is_paired(key: str) -> bool:
    """Whether it is a bracket or a quotation mark."""
    return key[0] in _PAIRED


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def masked(text: str) -> str:
    return text.translate(_ZEROS)
