"""Joins tokens into ordinary text, spaced as the language does."""

from collections.abc import Sequence

import regex

from translation.engine.text.tokeniser import (
    CLOSERS,
    DOUBLE_QUOTES,
    ELIDING_LANGUAGES,
    ENGLISH_CLITIC,
    FULL_WIDTH,
    OPENERS,
    SINGLE_QUOTES,
    UNSPACED,
    language_of,
)

_SPACE_BEFORE_PERCENT = frozenset({"cs", "da", "de", "es", "fi", "fr", "nb", "no", "sk", "sv"})
_SPACED_IN_FRENCH = frozenset("«»;:!?")
JOINT = regex.compile(r"@[-/–—]@")
_CLOSER = regex.compile(rf"[{regex.escape(CLOSERS)}]|\.+")
_CLITIC = regex.compile(ENGLISH_CLITIC)
_ELIDED = regex.compile(r"\p{L}+['’]")
_CURRENCY = regex.compile(r"\p{Sc}")
_UNSPACED = regex.compile(UNSPACED)
_FULL_WIDTH = regex.compile(FULL_WIDTH)


def opening_quotes(tokens: Sequence[str]) -> dict[int, bool]:
    """For the position of each quotation mark, whether it opens a quotation."""
    opens = {}
    last_word = max((i for i, token in enumerate(tokens) if token[0].isalnum()), default=-1)
    for family in (DOUBLE_QUOTES, SINGLE_QUOTES):
        marks = [i for i, token in enumerate(tokens) if len(token) == 1 and token in family]
        inside = False
        for i in marks:
            before = tokens[i - 1] if i else ""
            # A mark with no partner ends a quotation that began in an earlier sentence, unless
            # it stands where one would begin. After a plural it is an apostrophe.
            unpaired_end = i == marks[-1] and (i > last_word or before in {",", ".", "!", "?"})
            possessive = tokens[i] in "'’" and before.endswith("s") and len(marks) % 2 == 1
            inside = opens[i] = not (inside or unpaired_end or possessive)
    return opens


def _attachment(tokens: Sequence[str], i: int, lang: str) -> tuple[bool, bool]:
    """Whether a token that is no quotation mark joins its left and its right neighbour."""
    token = tokens[i]
    after_number = i > 0 and tokens[i - 1][-1].isdigit()
    if token.isalnum():
        return False, False
    if JOINT.fullmatch(token) or _FULL_WIDTH.fullmatch(token):
        return True, True
    if token == "%":
        return after_number and lang not in _SPACE_BEFORE_PERCENT, False
    if _CURRENCY.fullmatch(token):
        before_number = i + 1 < len(tokens) and tokens[i + 1][0].isdigit()
        return False, before_number and (lang == "en" or not after_number)
    left = _CLOSER.fullmatch(token) or (lang == "en" and _CLITIC.fullmatch(token))
    elided = lang in ELIDING_LANGUAGES and _ELIDED.fullmatch(token)
    return bool(left), bool(elided) or (len(token) == 1 and token in OPENERS)


def detokenise(tokens: Sequence[str], lang: str) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the span of characters that each token has in it."""
    lang = language_of(lang)
    opens = opening_quotes(tokens)
    text, spans, joined = "", [], True
    for i, token in enumerate(tokens):
        left, right = (not opens[i], opens[i]) if i in opens else _attachment(tokens, i, lang)
        if lang == "fr" and token in _SPACED_IN_FRENCH:
            left = right = False
        if not token.isascii() and i and _UNSPACED.match(token) and _UNSPACED.match(tokens[i - 1]):
            left = True
        text += "" if joined or left else " "
        written = token[1] if JOINT.fullmatch(token) else token
        spans.append((len(text), len(text) + len(written)))
        text += written
        joined = right
    return text, spans
