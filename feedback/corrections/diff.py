"""What changed between two texts, word by word. static/mtreview/difference.js does it live."""

from typing import Literal

import regex
from rapidfuzz.distance import Indel

STEM = 5  # letters
# Scripts that are written without spaces count by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_TOKEN = regex.compile(rf"\s*(?:{WORD.pattern}|\X)")

Piece = tuple[Literal["kept", "removed", "added"], str]


def difference(old: str, new: str) -> list[Piece]:
    """Merge two texts into one, with each stretch's removals before its additions."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    pieces: list[Piece] = []
    i = j = 0
    bare = ([token.strip() for token in tokens] for tokens in (before, after))
    for block in Indel.opcodes(*bare).as_matching_blocks():
        pieces.append(("removed", "".join(before[i : block.a])))
        pieces.append(("added", "".join(after[j : block.b])))
        i, j = block.a + block.size, block.b + block.size
        # The new text's first word has no space to part it from what was removed before it.
        first = before[block.a : i][:1] if block.b == 0 else after[block.b : j][:1]
        pieces.append(("kept", "".join(first + after[block.b + 1 : j])))
    return [piece for piece in pieces if piece[1]]


def words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def stems(text: str) -> set[str]:
    """The beginnings of its words, which stand for them in any inflection."""
    return {word[:STEM] for word in words(text)}
