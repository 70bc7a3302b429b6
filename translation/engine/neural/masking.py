"""Hides what must pass through a neural model unchanged, behind short codes that it copies."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import regex

from translation.engine.text.patterns import LETTER

STYLES = "X{}", "[{}]"  # of a mask; the second is for another try
_TAG = r"</?[A-Za-z][^<>]{0,500}>"
_IN_TURN = r"%[-+#]?\d*(?:\.\d+)?(?:l{0,2}|[hz])[sdifuxXcg@](?![a-z])"  # filled in by position
_LITERAL = regex.compile(
    "|".join(
        (
            _TAG,
            r"""(?:[A-Za-z]{2,10}://|www\.)[!#-;=?-~]*[\w/]""",
            r"(?<![\w.+-])[A-Za-z0-9][\w.+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
            r"[$%]?\{{1,3}[^{}]{0,200}\}{1,3}|\$\(\w+\)|&#?\w{2,8};",
            rf"(?<!\d)(?:{_IN_TURN}|%(?:\(\w+\)|\d+\$)[-+#]?\d*(?:\.\d+)?[A-Za-z@]|%\d+)",
            r"(?:(?=[\p{Emoji_Presentation}\p{Regional_Indicator}]|.\ufe0f)\X)+",
        )
    )
)
_WORD_OR_SIGN = regex.compile(rf"(?V1)[{LETTER}\p{{N}}]+|(?=\S)\X")
_ORDERED = regex.compile(f"{_TAG}|{_IN_TURN}")
_JOINS = regex.compile(r"\w")


class Literal(NamedTuple):
    text: str
    mask: str
    # Whether a space was put in before and after the mask, to part it from a word.
    parted: tuple[bool, bool]


class Masked(NamedTuple):
    text: str
    literals: list[Literal]

    def hide_in(self, translation: str) -> str:
        """Put the same masks into a person's translation, wherever it has their text."""
        unused = list(self.literals)
        if not unused:
            return translation
        texts = sorted({each.text for each in unused}, key=lambda text: (-len(text), text))
        spans, masks = [], []
        for found in regex.finditer("|".join(map(regex.escape, texts)), translation):
            if literal := next((each for each in unused if each.text == found[0]), None):
                unused.remove(literal)
                spans.append(found.span())
                masks.append(literal.mask)
        return _replaced(translation, spans, iter(masks)).text

    def restore(self, output: str) -> str | None:
        """Put the literals back. Returns None if one is lost, doubled or out of its turn."""
        if not self.literals:
            return output
        by_mask = {each.mask: each for each in self.literals}
        pattern = regex.compile(rf"({'|'.join(map(regex.escape, by_mask))})(?!(?<=\d)\d)")
        parts = pattern.split(output)
        found = [by_mask[mask] for mask in parts[1::2]]
        if Counter(found) != Counter(self.literals) or _in_turn(found) != _in_turn(self.literals):
            return None
        for number, literal in enumerate(found):
            before, place, after = range(2 * number, 2 * number + 3)
            parts[place] = literal.text
            parts[before] = parts[before].rstrip() if literal.parted[0] else parts[before]
            parts[after] = parts[after].lstrip() if literal.parted[1] else parts[after]
        return "".join(parts)


def mask(text: str, spells: Callable[[str], bool], style: str = STYLES[0]) -> Masked:
    """Hide tags, placeholders, addresses, emoji, and words with a letter that the model lacks."""
    masks = (own for own in map(style.format, count(1)) if own not in text)
    return _replaced(text, literal_spans(text, spells), masks)


def literal_spans(text: str, spells: Callable[[str], bool]) -> list[tuple[int, int]]:
    spans = [found.span() for found in _LITERAL.finditer(text)]
    if lacking := {letter for letter in set(text) if not spells(letter)}:
        for gap in gaps(spans, len(text)):
            words = _WORD_OR_SIGN.finditer(text, *gap)
            spans += [word.span() for word in words if not lacking.isdisjoint(word[0])]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        touches = joined and joined[-1][1] == start
        joined.append((joined.pop()[0] if touches else start, end))
    return joined


def gaps(spans: list[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """List the stretches of a text that lie before, between and after its spans."""
    edges = [0, *(edge for span in spans for edge in span), length]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _replaced(text: str, spans: list[tuple[int, int]], masks: Iterator[str]) -> Masked:
    parts, literals, done = [], [], 0
    for (start, end), own in zip(spans, masks, strict=False):
        left, right = (
            bool(_JOINS.match(each)) for each in (text[:start][-1:], text[end : end + 1])
        )
        parts += [text[done:start], " " * left, own, " " * right]
        literals.append(Literal(text[start:end], own, (left, right)))
        done = end
    return Masked("".join(parts) + text[done:], literals)


def _in_turn(literals: list[Literal]) -> list[Literal]:
    return [each for each in literals if _ORDERED.search(each.text)]
