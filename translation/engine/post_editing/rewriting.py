"""Carries out one rule on a draft's characters, with spacing, capitals and articles kept right."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from translation.engine.post_editing.rules import Rule
from translation.engine.post_editing.words import (
    EDGE,
    SENTENCE_ENDS,
    Words,
    digits_of,
    is_paired,
    is_unspaced,
    is_word,
)

_VOWEL_SOUND = regex.compile(
    r"(?!(?i:eu|ewe|uni(?![nmd])|u[bklrst][aeiou]|ukr|onc?e\b)|U\p{Lu})(?i:[aeiou])"
    r"|(?i:hour|honest|hono|heir)|[FHLMNRSX]\p{Lu}{0,2}\b|8|1[18]\b"
)
_PLAIN_START = regex.compile(
    r"^[\p{Ps}\p{Pi}\p{Pf}\p{Pd}\s\"'¿¡]*\K\p{Ll}(?![^\s]*[\p{Lu}/@_]|\w+\.\w)"
)
_ARTICLES = ("a", "an")


class Change(NamedTuple):
    start: int  # in characters
    end: int
    text: str


def rewrite(draft: Words, start: int, rule: Rule, english: bool) -> Change:
    """Work out the change that a rule makes. It reaches at most one word to either side."""
    end, new = start + len(rule.edit.old), rule.edit.new
    left = draft.written(start - 1, start) if start else ""
    right = draft.written(end, end + 1) if end < len(draft.keys) else ""
    pieces = left, draft.gap(start), draft.written(start, end), draft.gap(end), right
    digits = iter(digits_of(pieces[2]))
    text = "".join(next(digits) if x.isdecimal() else x for x in rule.spelling.text)
    before, after = _gaps(draft, start, end, rule)
    if english and draft.key(start - 1) in _ARTICLES and before and new[:1] != rule.edit.old[:1]:
        left = left[0] + _article(text or right)[1:]
    if english and new and new[-1] in _ARTICLES and after:
        text = text.removesuffix(new[-1]) + _article(right)
    opener = draft.opener_in(start, end)
    if opener is not None and draft.written(opener, opener + 1)[0].isupper():
        text, right = (_capitalised(text), right) if text else (text, _capitalised(right))
    if text in SENTENCE_ENDS and after:
        right = _capitalised(right)
    return _trimmed(draft.spans[max(start - 1, 0)][0], pieces, (left, before, text, after, right))


def _trimmed(start: int, old: Sequence[str], new: Sequence[str]) -> Change:
    while old and old[0] == new[0]:
        start, old, new = start + len(old[0]), old[1:], new[1:]
    while old and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return Change(start, start + sum(map(len, old)), "".join(new))


def _gaps(draft: Words, start: int, end: int, rule: Rule) -> tuple[str, str]:
    (old, new, _), spelling = rule.edit, rule.spelling
    left, right = draft.key(start - 1), draft.key(end)
    before, after = draft.gap(start), draft.gap(end)
    if new:
        return (
            _gap(left, old[0], new[0], before, spelling.before),
            _gap(right, old[-1], new[-1], after, spelling.after),
        )
    if EDGE in (left, right):
        return "", ""
    if is_word(left) and is_word(right):
        return before or after or _space(left, right), ""
    return before if is_word(right) else after, ""


def _gap(neighbour: str, old: str, new: str, present: str, learnt: str) -> str:
    """Choose the space beside a new token: as learnt for punctuation, and as it was for a word."""
    if neighbour == EDGE or old == new or (is_paired(old) and is_paired(new)):
        return present
    if not is_word(new):
        return learnt
    if is_word(neighbour) and not (is_word(old) and is_unspaced(old) == is_unspaced(new)):
        return present or _space(neighbour, new)
    return present


def _space(one: str, other: str) -> str:
    return "" if is_unspaced(one) or is_unspaced(other) else " "


def _article(following: str) -> str:
    return "an" if _VOWEL_SOUND.match(following) else "a"


def _capitalised(text: str) -> str:
    return str(_PLAIN_START.sub(lambda match: match[0].title(), text))


def applied(
    text: str, unknown: Sequence[tuple[int, int]], changes: Sequence[Change]
) -> tuple[str, list[tuple[int, int]]]:
    """The text after changes that do not overlap, and where its unknown words now stand."""
    spans = list(unknown)
    for change in sorted(changes, reverse=True):
        spans = [moved for span in spans if (moved := _moved(span, text, change))]
        text = text[: change.start] + change.text + text[change.end :]
    return text, spans


def _moved(span: tuple[int, int], text: str, change: Change) -> tuple[int, int] | None:
    start, end = span
    growth = len(change.text) - (change.end - change.start)
    if end <= change.start:
        return span
    if start >= change.end:
        return start + growth, end + growth
    edited = text[: change.start] + change.text + text[change.end :]
    word = rf"(?<!\p{{LC}}){regex.escape(text[start:end])}(?!\p{{LC}})"
    found = regex.finditer(
        word,
        edited,
        regex.IGNORECASE,
        pos=min(start, change.start),
        endpos=max(end, change.end) + growth,
    )
    return min((match.span() for match in found), key=lambda at: abs(at[0] - start), default=None)
