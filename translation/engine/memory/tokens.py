"""Tokens that know their place in the text, so that what is not changed stays as it was written."""

from typing import NamedTuple

import regex

from translation.engine.text.patterns import CODE, LETTER

_NUMBER = r"\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,:]\d+)*"
# The first branch only saves time.
_TOKEN = regex.compile(rf"(?V1)[A-Za-z]++(?= )|{CODE}|{_NUMBER}|{LETTER}+|(?=\S)\X")
_IS_CODE, _IS_NUMBER = regex.compile(f"(?V1){CODE}"), regex.compile(_NUMBER)
ANY_NUMBER = "0"


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    found: list[str] = _TOKEN.findall(text)
    return found


def is_number(word: str) -> bool:
    return word[0].isdecimal() and _IS_NUMBER.fullmatch(word) is not None


def is_code(word: str) -> bool:
    """Tell whether a word is an address or a placeholder, which is the same in any language."""
    return _IS_CODE.fullmatch(word) is not None


def key(word: str) -> str:
    """Reduce a word to the form that is matched, in which case and a number's value are lost."""
    return ANY_NUMBER if is_number(word) else word.casefold()


def keys(text: str) -> list[str]:
    return [key(word) for word in words(text)]
