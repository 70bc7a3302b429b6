"""Splits a paragraph into sentences, by punctuation and Moses's lists of abbreviations."""

from collections.abc import Iterator
from functools import cache

import regex

from translation.engine.text.language_tags import primary

_CLOSE = r"""["'”’»›“«)\]」』）]*+"""
BOUNDARY = regex.compile(
    rf"(?P<stop>(?<![.!?…])[.!?…؟।॥]++){_CLOSE}(?: [»›](?= ))? "
    rf"""(?=[-–—"'“”„‘’«»‹(\[¿¡ ]{{0,4}}(?P<next>[\p{{Lu}}\p{{Lt}}\p{{Lo}}\d]))"""
    rf"|[。！？]++(?![」』）])"
)
ENDS = regex.compile(rf"[.!?…:؟।॥。！？]{_CLOSE}$")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}|\p{Lu}")
_ORDINALS_WITH_STOP = frozenset(
    {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv"}
    | {"nb", "nn", "no", "pl", "sk", "sl", "sr", "tr"}
)


def split_sentences(paragraph: str, lang: str) -> Iterator[str]:
    """Split a normalised paragraph into sentences."""
    start = 0
    for boundary in BOUNDARY.finditer(paragraph):
        before = paragraph[max(start, boundary.start() - 40) : boundary.start()]
        if boundary["stop"] == "." and _goes_on(before, boundary["next"], primary(lang)):
            continue
        yield paragraph[start : boundary.end()].strip()
        start = boundary.end()
    if rest := paragraph[start:].strip():
        yield rest


def ends_sentence(text: str) -> bool:
    """Tell whether text ends as a whole sentence does. A colon does not count."""
    end = ENDS.search(text)
    return end is not None and not end[0].startswith(":")


def _goes_on(before: str, following: str, lang: str) -> bool:
    word = before.rpartition(" ")[2].lstrip("(\"'“”„‘«[")
    always, before_numbers = _abbreviations(lang)
    if word.isdecimal():
        return word == before or (len(word) <= 2 and lang in _ORDINALS_WITH_STOP)
    return (
        word in always
        or (word in before_numbers and following.isdecimal())
        or _INITIALS.fullmatch(word) is not None
    )


@cache
def _abbreviations(lang: str) -> tuple[frozenset[str], frozenset[str]]:
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import

    listed = [entry.partition("#") for entry in NonbreakingPrefixes().words(lang)]
    always = {word.strip() for word, _, note in listed if "NUMERIC_ONLY" not in note}
    return frozenset(always), frozenset(word.strip() for word, _, _ in listed)
