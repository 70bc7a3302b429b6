"""Extracts the edits that lead from a system's output to its correction."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from translation.engine.post_editing.rules import LONGEST, Edit, Spelling
from translation.engine.post_editing.words import (
    OPAQUE,
    Keys,
    Words,
    digits_of,
    is_paired,
    masked,
    stem,
)

_MOST_PAIRS = 100
_SHORT = 3  # letters; such words meet by chance
_ALIKE = 0.7  # the share of letters that two spellings of one word have in common


class Correction(NamedTuple):
    stems: frozenset[str]
    draft: Words
    target: Words
    weight: float


class Block(NamedTuple):
    """Words of the draft, and the words of the target that stand in their place."""

    start: int
    end: int
    new_start: int
    new_end: int


def blocks(correction: Correction) -> Iterator[tuple[Block, Block]]:
    """Yield each stretch that may be an edit, as (the whole difference, this part of it)."""
    old, new = correction.draft.keys, correction.target.keys
    found = differences(old, new)
    for whole in found:
        for part in dict.fromkeys(_parts(whole, old, new)):
            yield whole if whole.start < whole.end else part, part
    # Words that change places leave two differences, with a word or two between them.
    for first, second in pairwise(found):
        both = Block(first.start, second.end, first.new_start, second.new_end)
        if _is_short(both):
            yield both, both


def differences(old: Sequence[str], new: Sequence[str]) -> list[Block]:
    """Find the stretches in which two lists of words differ."""
    found, start, new_start = [], 0, 0
    for same in Indel.editops(old, new).as_matching_blocks():
        if (same.a, same.b) != (start, new_start):
            found.append(Block(start, same.a, new_start, same.b))
        start, new_start = same.a + same.size, same.b + same.size
    return found


def _is_short(block: Block) -> bool:
    return block.end - block.start <= LONGEST and block.new_end - block.new_start <= LONGEST


def _parts(whole: Block, old: Keys, new: Keys) -> Iterator[Block]:
    start, end, new_start, new_end = whole
    if start == end:
        if new_end - new_start < LONGEST and start > 0:
            yield Block(start - 1, end, new_start - 1, new_end)
        if new_end - new_start < LONGEST and end < len(old):
            yield Block(start, end + 1, new_start, new_end + 1)
        return
    if _is_short(whole):
        yield whole
        # A neighbour, often an article, may have changed along with a term.
        for cut, new_cut in ((1, 1), (0, 1), (1, 0)):
            if end - start > cut and new_end - new_start > new_cut:
                yield Block(start + cut, end, new_start + new_cut, new_end)
                yield Block(start, end - cut, new_start, new_end - new_cut)
    yield from _word_pairs(whole, old, new)


def _word_pairs(whole: Block, old: Keys, new: Keys) -> Iterator[Block]:
    """Pair the words of a rewritten stretch in every likely way. Repetition decides later."""
    start, end, new_start, new_end = whole
    if (end - start) * (new_end - new_start) <= _MOST_PAIRS:
        for i in range(start, end):
            for j in range(new_start, new_end):
                exchanged = old[i] not in new and new[j] not in old
                long = min(len(old[i]), len(new[j])) > _SHORT
                if (exchanged and long) or are_alike(old[i], new[j]):
                    yield Block(i, i + 1, j, j + 1)


def are_alike(old: str, new: str) -> bool:
    return Indel.normalized_similarity(old.lower(), new.lower()) >= _ALIKE


def new_names(old: Keys, new: Keys) -> list[str]:
    """The words with a capital that are no respelling of an old word."""
    return [
        word
        for word in new
        if word[0].isupper() and len(word) > 1 and not any(are_alike(o, word) for o in old)
    ]


def edit_of(correction: Correction, block: Block) -> Edit | None:
    """Make a block into an edit, unless it would copy this sentence's facts or unpair a bracket."""
    draft, target = correction.draft, correction.target
    old, new = draft.keys[block.start : block.end], target.keys[block.new_start : block.new_end]
    if OPAQUE in old or OPAQUE in new:
        return None
    if sum(map(is_paired, old)) != sum(map(is_paired, new)):
        return None
    if digits_of(draft.written(*block[:2])) != digits_of(target.written(*block[2:])):
        return None
    # What follows a number, as in 4th, depends on the number.
    if any(key[0] == "0" and key[-1].isalpha() and key not in "".join(old) for key in new):
        return None
    had_name = any(word[0].isupper() for word in old)
    stems = [stem(name) for name in new_names(old, new)]
    copied = tuple(name for name in stems if name in correction.stems)
    if (had_name and not new) or (len(copied) < len(stems) and not had_name):
        return None
    return Edit(old, new, copied)


def spelling_of(target: Words, block: Block) -> Spelling:
    start, end = block.new_start, block.new_end
    opener = target.opener_in(start, end)
    text = "".join(
        target.gap(i) * (i > start) + (target.keys[i] if i == opener else target.written(i, i + 1))
        for i in range(start, end)
    )
    usual = " " * (" " in target.text)  # for an end of the text, which shows nothing
    before = target.gap(start) if start else usual
    return Spelling(masked(text), before, target.gap(end) if end < len(target.keys) else usual)
