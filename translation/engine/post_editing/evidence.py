"""Gathers the rules that corrections suggest, and tries each wherever in them it would apply."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from translation.engine.post_editing import extraction
from translation.engine.post_editing.extraction import Block, Correction
from translation.engine.post_editing.rules import (
    ANYWHERE,
    Context,
    Edit,
    Spelling,
    beginnings_of,
    occurrences,
)
from translation.engine.post_editing.words import Keys, is_unspaced

_RAREST = 0.15  # an edit made in a smaller share of its places is not worth trying
_TRIGGERS = 3
_ASSOCIATION = 0.15  # the least Dice coefficient of a trigger and an edit

Place = tuple[int, int]  # a correction's index, and a position in its draft


class Trial(NamedTuple):
    correction: int
    gain: float  # from -1 if all the rule's changes were wrong to 1 if all were right
    made: bool  # whether the person made this very edit
    rewritten: float  # the share of the other words that they changed


class Candidate(NamedTuple):
    edit: Edit
    spelling: Spelling
    trials: dict[Context, list[Trial]]


class _Occurrence(NamedTuple):
    correction: int
    whole: Block
    part: Block


def gather(corrections: Sequence[Correction]) -> list[Candidate]:
    repeated = _repeated_edits(corrections)
    places = _places(corrections, {edit.old for edit in repeated})
    frequency = Counter(stem for correction in corrections for stem in correction.stems)
    candidates = []
    for edit, seen in repeated.items():
        made = {(index, part.start) for index, _, part in seen}
        trials = {}
        for context, count in _contexts(corrections, edit, made, frequency):
            found = places[edit.old].where(context)
            if count >= _RAREST * len(found) or edit.copied:
                trials[context] = _trials(corrections, edit, found, made)
        if trials:
            spellings = (extraction.spelling_of(corrections[i].target, at) for i, _, at in seen)
            candidates.append(Candidate(edit, Counter(spellings).most_common(1)[0][0], trials))
    return candidates


def _repeated_edits(corrections: Sequence[Correction]) -> dict[Edit, list[_Occurrence]]:
    def sides(index: int, block: Block) -> tuple[Keys, Keys]:
        _, draft, target, _ = corrections[index]
        return draft.keys[block.start : block.end], target.keys[block.new_start : block.new_end]

    alike = defaultdict(list)
    for index, correction in enumerate(corrections):
        for whole, part in extraction.blocks(correction):
            alike[sides(index, part)].append(_Occurrence(index, whole, part))
    edits = defaultdict(list)
    for words, seen in alike.items():
        if len(seen) == 1:
            continue
        # What has only ever been part of one larger edit says nothing about itself.
        wholes = {sides(index, whole) for index, whole, _ in seen}
        if len(wholes) > 1 or words in wholes:
            for each in seen:
                if edit := extraction.edit_of(corrections[each.correction], each.part):
                    edits[edit].append(each)
    return {edit: seen for edit, seen in edits.items() if len(seen) > 1}


class _Places:
    """Where some words stand in the drafts."""

    def __init__(self, corrections: Sequence[Correction], length: int) -> None:
        self._corrections, self._length = corrections, length
        self.all: list[Place] = []
        self._by_left: dict[str, list[Place]] = defaultdict(list)
        self._by_right: dict[str, list[Place]] = defaultdict(list)
        self._by_trigger: dict[str, list[Place]] = {}

    def where(self, context: Context) -> list[Place]:
        left, right, trigger = context
        if trigger:
            if trigger not in self._by_trigger:
                self._by_trigger[trigger] = [
                    place for place in self.all if trigger in self._corrections[place[0]].stems
                ]
            return self._by_trigger[trigger]
        if (left or right) and not self._by_left:
            for place in self.all:
                draft = self._corrections[place[0]].draft
                self._by_left[draft.key(place[1] - 1)].append(place)
                self._by_right[draft.key(place[1] + self._length)].append(place)
        if left and right:
            return sorted(set(self._by_left[left]).intersection(self._by_right[right]))
        return self._by_left[left] if left else self._by_right[right] if right else self.all


def _places(corrections: Sequence[Correction], olds: set[Keys]) -> dict[Keys, _Places]:
    places, beginnings = {old: _Places(corrections, len(old)) for old in olds}, beginnings_of(olds)
    for index, correction in enumerate(corrections):
        for start, run in occurrences(correction.draft.keys, beginnings):
            if run in places:
                places[run].all.append((index, start))
    return places


def _contexts(
    corrections: Sequence[Correction], edit: Edit, made: set[Place], frequency: Counter[str]
) -> Iterator[tuple[Context, int]]:
    """Yield the contexts in which the edit was made more than once, and how often."""
    neighbours: Counter[Context] = Counter()
    stems: Counter[str] = Counter()
    for index, start in sorted(made):
        draft = corrections[index].draft
        left, right = draft.key(start - 1), draft.key(start + len(edit.old))
        neighbours.update((Context(left=left), Context(right=right), Context(left, right)))
        stems.update(corrections[index].stems)
    repeated = [(context, count) for context, count in neighbours.items() if count > 1]
    if len(edit.old) == 1 and is_unspaced(edit.old[0]):
        # One character is seldom a word, so it is never changed without its neighbour.
        yield from repeated
        return
    dice = {stem: 2 * n / (len(made) + frequency[stem]) for stem, n in stems.items() if n > 1}
    for stem in sorted(dice, key=lambda stem: (-dice[stem], -len(stem), stem))[:_TRIGGERS]:
        if dice[stem] >= _ASSOCIATION:
            yield Context(trigger=stem), stems[stem]
    # Only the source can tell that one name stands for another.
    if len(extraction.new_names(edit.old, edit.new)) == len(edit.copied):
        yield ANYWHERE, len(made)
        yield from repeated


def _trials(
    corrections: Sequence[Correction], edit: Edit, places: Sequence[Place], made: set[Place]
) -> list[Trial]:
    """Try an edit at these places, with one trial for a correction however many it has."""
    by_correction = defaultdict(list)
    for index, start in places:
        if edit.fits(corrections[index].draft, start, corrections[index].stems):
            by_correction[index].append(start)
    return [
        trial_of(corrections, index, edit, starts, any((index, start) in made for start in starts))
        for index, starts in by_correction.items()
    ]


def trial_of(
    corrections: Sequence[Correction],
    index: int,
    edit: Edit,
    starts: Sequence[int],
    made: bool = False,
) -> Trial:
    """Try an edit on one correction. Its gain is how many fewer words are then left to change."""
    draft, target = corrections[index].draft.keys, corrections[index].target.keys
    distance, size = Levenshtein.distance(draft, target), Levenshtein.distance(edit.old, edit.new)
    edited = (draft[:start] + edit.new + draft[start + len(edit.old) :] for start in starts)
    savings = [distance - Levenshtein.distance(words, target) for words in edited]
    own = sum(saving or size for saving in savings if saving >= 0)
    rewritten = max(0, distance - own) / max(len(draft), len(target))
    # A word that was also moved saves nothing by this distance, though the person did want it.
    gain = 1.0 if made and savings == [0] else sum(savings) / len(savings) / size
    return Trial(index, gain, made, rewritten)
