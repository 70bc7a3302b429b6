"""Splits normalised text into tokens as Moses does, wherever that can be undone.

Punctuation comes off the edges of each space-delimited chunk. The inside of a chunk stays whole,
so EU:n, 10:30, addresses and markup survive. The exception is a slash or dash between two words,
which becomes a token such as @/@ that remembers that it had no spaces. Morph-based models split at
hyphens too.
"""

import re
from functools import lru_cache

import regex

OPENERS = "([{¿¡„‚「『（【《"
CLOSERS = ")]}.,;:!?…।॥،؛؟。、，！？：；」』）】》"
DOUBLE_QUOTES, SINGLE_QUOTES = '"“”„«»', "'‘’‚‹›"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
FULL_WIDTH = "[。、，！？：；「」『』（）【】《》]"
ENGLISH_CLITIC = r"['’](?i:s|t|d|m|re|ve|ll)"
ELIDING_LANGUAGES = frozenset({"ca", "fr", "it"})

_QUOTES = DOUBLE_QUOTES + SINGLE_QUOTES
_LEADING = regex.compile(
    rf"(?:[{regex.escape(OPENERS + _QUOTES)}]|\p{{Sc}}(?=\d)|[–—](?=\p{{L}}))*"
)
# Matched from the right. The semicolon of an entity such as &amp; is part of the word.
_TRAILING = regex.compile(
    rf"(?r)(?:[{regex.escape(CLOSERS + _QUOTES)}](?<!&#?\w{{2,8}};)|(?<=\d)[%\p{{Sc}}])*"
)
_MARK = regex.compile(r"\.+|.")
_CHARACTER = regex.compile(rf"((?={UNSPACED})\X|{FULL_WIDTH})")
_WORDS_ONLY = regex.compile(r"[\p{L}\p{M}\d'’:/–—-]+")
_JOINT = regex.compile(r"(?<=\p{L})([/–—])(?=\p{L})")
_JOINT_OR_HYPHEN = regex.compile(r"(?<=\p{L}|\d(?=-\p{Ll}))([-/–—])(?=\p{L})")
_CLITIC = regex.compile(rf"(?<=[\p{{L}}\d.])({ENGLISH_CLITIC})$")
_ELISION = regex.compile(r"^(\p{L}{1,7}['’])(?=\p{L})")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}")
_PLAIN = re.compile(r"([0-9A-Za-zÀ-ÖØ-öø-ɏЀ-ҁ]+)([.,!?])?")
_SHORT_WORD = 4


def language_of(code: str) -> str:
    """Drop the region from a language code: pt for pt_BR."""
    return code.partition("_")[0]


class Tokeniser:
    def __init__(self, lang: str, split_hyphens: bool = False) -> None:
        from sacremoses.corpus import NonbreakingPrefixes  # slow to import

        self._lang = language_of(lang)
        self._joint = _JOINT_OR_HYPHEN if split_hyphens else _JOINT
        self._abbreviations = frozenset(NonbreakingPrefixes().words(self._lang))
        self._split = lru_cache(maxsize=1 << 19)(self._split_chunk)

    def __call__(self, text: str) -> list[str]:
        tokens: list[str] = []
        chunks = text.split()
        for i, chunk in enumerate(chunks, 1):
            if (
                chunk[-1] == "."
                and i < len(chunks)
                and self._is_abbreviation(chunk[:-1], chunks[i])
            ):
                *before, last = self._split(chunk[:-1])
                tokens += (*before, last + ".")
            else:
                tokens += self._split(chunk)
        return tokens

    def _is_abbreviation(self, stem: str, following: str) -> bool:
        stem = stem.lstrip(OPENERS + _QUOTES)
        return (
            stem in self._abbreviations
            or (following[0].islower() and stem.isalnum() and len(stem) <= _SHORT_WORD)
            or ("." in stem and _INITIALS.fullmatch(stem) is not None)
        )

    def _split_chunk(self, chunk: str) -> tuple[str, ...]:
        if plain := _PLAIN.fullmatch(chunk):  # nearly all are, and this is several times faster
            return plain.groups() if plain[2] else (chunk,)
        parts = _CHARACTER.split(chunk)
        return tuple(token for part in parts if part for token in self._peel(part))

    def _peel(self, chunk: str) -> list[str]:
        start = _LEADING.match(chunk).end()
        end = _TRAILING.match(chunk, start).start()
        inside = self._split_inside(chunk[start:end])
        return [*chunk[:start], *filter(None, inside), *_MARK.findall(chunk[end:])]

    def _split_inside(self, word: str) -> list[str]:
        parts: list[str] = self._joint.split(word) if _WORDS_ONLY.fullmatch(word) else [word]
        parts[1::2] = [f"@{joint}@" for joint in parts[1::2]]
        if self._lang == "en":
            parts[-1:] = _CLITIC.split(parts[-1])
        elif self._lang in ELIDING_LANGUAGES:
            parts[:1] = _ELISION.split(parts[0])
        return parts
