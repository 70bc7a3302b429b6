"""Translates a sentence by repairing a person's translation of a similar one.

Each repair gives None unless it can account for every difference between the two sources.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from translation.engine.examples import Example, wording
from translation.engine.memory.tokens import Token, is_code, is_number, tokenise, words
from translation.engine.output import Origin, Output
from translation.engine.post_editing.extraction import differences

_ENGLISH_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_GROUPED = re.compile(r"\d{1,3}(?:([ ,.])\d{3})(?:\1\d{3})*")


class Splice(NamedTuple):
    start: int
    end: int
    text: str
    unknown: Sequence[tuple[int, int]] = ()  # within `text`


def swap_literals(text: str, example: Example, draft: Callable[[], Output]) -> Output | None:
    """Repair an example that differs only in numbers, names and addresses that it has copied.

    `draft` gives the system's own translation of `text`. It is asked whether a name stays as it is
    in the target language, and how a number is written there if the example does not show that.
    """
    before, after = words(example.source), words(text)
    if len(before) != len(after):
        return None
    pairs = Counter(zip(before, after, strict=True))
    target, splices = tokenise(example.target), []
    for (old, new), times in pairs.items():
        if old == new:
            continue
        places = [token for token in target if _literal(token.text) == _literal(old)]
        # With a twin in either sentence, there is no telling which is which.
        if not len(places) == times == sum(_literal(word) == _literal(old) for word in before):
            return None
        for place in places:
            if (written := _written(old, new, place.text, draft)) is None:
                return None
            splices.append(_with_ordinal(example.target, place, written))
    return _spliced(example.target, splices) if splices else None


def _literal(word: str) -> str:
    """Reduce a number to its digits, since separators differ between languages."""
    return re.sub(r"\D", "", word) if is_number(word) else word


def _written(old: str, new: str, shown: str, draft: Callable[[], Output]) -> str | None:
    """How to write `new` in a translation that writes `old` as `shown`."""
    if is_code(old) and is_code(new):
        return new
    if is_number(old) and is_number(new):
        if "1" in (old, new):
            return None  # a noun or a verb may have to agree with it
        marks = dict(zip(re.findall(r"\D", old), re.findall(r"\D", shown), strict=False))
        alike = bool(_GROUPED.fullmatch(old)) == bool(_GROUPED.fullmatch(new))
        if new.isdecimal() or (alike and marks.keys() >= set(re.findall(r"\D", new))):
            return new.translate(str.maketrans(marks))
    elif not (old[0].isupper() and new[0].isupper()):
        return None
    return next((word for word in words(draft().text) if _literal(word) == _literal(new)), None)


def _with_ordinal(target: str, place: Token, written: str) -> Splice:
    if not (written.isdecimal() and (ending := _ENGLISH_ORDINAL.match(target, place.end))):
        return Splice(place.start, place.end, written)
    last = "0" if written[-2:-1] == "1" else written[-1]
    suffix = {"1": "st", "2": "nd", "3": "rd"}.get(last, "th")
    return Splice(place.start, ending.end(), written + suffix)


def merge(text: str, example: Example, draft: Output) -> Output | None:
    """Repair an example by a three-way merge. What differs between the system's two outputs,
    `example.draft` and `draft`, is changed in the person's text, if they left that part alone."""
    old, new, human = tokenise(example.draft), tokenise(draft.text), tokenise(example.target)
    changes = differences(_texts(old), _texts(new))
    causes = differences(words(example.source), words(text))
    # With fewer changes the system has dropped something, and with more it has changed its mind.
    if len(changes) != len(causes) and (changes or wording(text) != wording(example.source)):
        return None
    kept = {-1: -1, len(old): len(human)}
    for block in Indel.editops(_folded(old), _folded(human)).as_matching_blocks():
        kept |= {block.a + i: block.b + i for i in range(block.size)}
    splices = []
    for first, end, new_first, new_end in changes:
        places = [kept.get(i) for i in range(first - 1, end + 1)]  # with a neighbour on each side
        if (left := places[0]) is None or places != list(range(left, left + len(places))):
            return None
        theirs = _gap(human, left + 1, left + 1 + end - first, example.target)
        before = example.draft[slice(*_gap(old, first, end, example.draft))]
        # The person has spaced it otherwise, or given the next word a capital for coming first.
        if example.target[slice(*theirs)].casefold() != before.casefold() or (
            end == 0 and _texts(old[:1]) != _texts(human[:1])
        ):
            return None
        splices.append(Splice(*theirs, *_part(draft, *_gap(new, new_first, new_end, draft.text))))
    merged = _spliced(example.target, splices)
    return draft if merged.text == draft.text else merged


def _part(output: Output, start: int, end: int) -> tuple[str, list[tuple[int, int]]]:
    inside = [(a - start, b - start) for a, b in output.unknown if start <= a < b <= end]
    return output.text[start:end], inside


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def _folded(tokens: Sequence[Token]) -> list[str]:
    return [token.text.casefold() for token in tokens]


def _gap(tokens: Sequence[Token], first: int, end: int, text: str) -> tuple[int, int]:
    """The characters of these tokens, with the spaces around them."""
    return tokens[first - 1].end if first else 0, tokens[end].start if end < len(tokens) else len(
        text
    )


def _spliced(text: str, splices: Iterable[Splice]) -> Output:
    result, unknown, done = "", [], 0
    for splice in sorted(splices):
        result += text[done : splice.start]
        unknown += [(len(result) + start, len(result) + end) for start, end in splice.unknown]
        result, done = result + splice.text, splice.end
    return Output(result + text[done:], unknown, Origin.REPAIRED)
