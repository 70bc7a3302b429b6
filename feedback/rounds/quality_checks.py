"""Gentle checks on a correction. Each can only ask: its author always has the last word.

The first two are the faults that Dobrinkat (2008, section 5.2) found too late in the corpus.
"""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex
from django.utils.translation import gettext as _

from feedback.corrections.diff import WORD
from feedback.models import Review

SPELLED_OUT = 12  # numbers up to this are often written as words
LONG_WORD = 7  # letters; two languages seldom share so long a word by chance
LENGTH_FACTOR, LENGTH_SLACK = 2, 8  # the slack, in characters, spares very short sentences
MOST_NAMED = 5

_SLASH = regex.compile(r"(?<=\p{L}{2} ?)/(?= ?\p{L}{2})")
_BRACKET = regex.compile(r"[(\[（]")
_NUMBER = regex.compile(r"\d+(?:[.,:٫٬]\d+| \d{3}(?!\d))*")


class QualityCheck(NamedTuple):
    name: str
    question: str


def _alternatives(review: Review, text: str) -> str | None:
    if len(_SLASH.findall(text)) > review.sentence.text.count("/"):
        return _("Does the slash give alternatives? Please choose the one that you like best.")
    return None


def _comment(review: Review, text: str) -> str | None:
    if len(_BRACKET.findall(text)) > len(_BRACKET.findall(review.sentence.text)):
        return _("Is the part in brackets a comment? The system would learn it as a translation.")
    return None


def _leftovers(review: Review, text: str) -> str | None:
    """Ask about source words that remain. A capital marks a name, bar an unknown first word."""
    pieces = review.shown.pieces()
    unknown = {word.lower() for piece, covered in pieces if covered for word in WORD.findall(piece)}
    kept = {word.lower() for word in _plain_words(text)}
    left = [
        word
        for position, word in enumerate(_plain_words(review.sentence.text))
        if word.lower() in kept
        and (
            (word.lower() in unknown and (word == word.lower() or position == 0))
            or (word.islower() and len(word) >= LONG_WORD)
        )
    ]
    if left:
        return _("Should this stay as in the original: %(words)s?") % {"words": _some(left)}
    return None


def _plain_words(text: str) -> list[str]:
    """List the words, less addresses, codes and abbreviations, which no language changes."""
    chunks = (regex.sub(r"^\p{P}+|\p{P}+$", "", chunk) for chunk in text.split())
    return [word for word in chunks if regex.fullmatch(r"\p{L}[\p{Ll}\p{Lo}\p{M}’'-]+", word)]


def _numbers(review: Review, text: str) -> str | None:
    given, written = _numbers_in(review.sentence.text), _numbers_in(text)
    missing = [digits for digits in given if digits not in written]
    if written.keys() <= given.keys():
        missing = [digits for digits in missing if len(digits) > 2 or int(digits) > SPELLED_OUT]
    if missing:
        numbers = _some([given[digits] for digits in missing])
        return _("The original has %(numbers)s. Are the numbers right?") % {"numbers": numbers}
    return None


def _numbers_in(text: str) -> dict[str, str]:
    """Key a text's numbers by their digits, since separators and numerals vary by language."""
    return {
        "".join(str(unicodedata.decimal(sign, "")) for sign in number) or "0": number
        for number in _NUMBER.findall(text)
    }


def _length(review: Review, text: str) -> str | None:
    """Ask about a length far from both the source's and the output's, as scripts differ."""
    lengths = len(review.sentence.text), len(review.output)
    if len(text) * LENGTH_FACTOR + LENGTH_SLACK < min(lengths):
        return _("This is much shorter than the original. Is all of it there?")
    if len(text) > max(lengths) * LENGTH_FACTOR + LENGTH_SLACK:
        return _("This is much longer than the original. Is it just one translation?")
    return None


def _unchanged(review: Review, text: str) -> str | None:
    if text == review.output and any(grade and grade < 4 for grade in review.ratings):
        return _("You rated this translation low, but have not changed it. Is it right after all?")
    return None


CHECKS: dict[str, Callable[[Review, str], str | None]] = {
    "alternatives": _alternatives,
    "comment": _comment,
    "leftovers": _leftovers,
    "numbers": _numbers,
    "length": _length,
    "unchanged": _unchanged,
}


def about(review: Review, text: str) -> tuple[QualityCheck, ...]:
    questions = ((name, check(review, text)) for name, check in CHECKS.items())
    return tuple(QualityCheck(name, question) for name, question in questions if question)


def _some(items: list[str]) -> str:
    return ", ".join(list(dict.fromkeys(items))[:MOST_NAMED])
