"""Finds a word that one author keeps adding to sentences that give no cause for it.

Someone who has earned standing can still spoil good corrections in this way, and the held-out
check does not see it, since the scores hardly fall.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scipy.special import bdtrc

from feedback.corrections.diff import stems, words
from translation.training.training_set import Correction, CorrectionId

STRETCH = 20  # of an author's corrections, one after another
FEWEST = 3  # of those that add the word
CHANCE = 1e-7  # of an honest author's adding it so often, given how common it is in the project
EARLY_CHANCE = 1e-4  # the same for their very latest, which wait until the next ones tell
HABIT, LATEST = 7, 10  # with so many of their latest corrections, it is no accident
EVERYDAY = 0.005  # the share of texts, and at least three, that makes a word too ordinary
TELLING = 0.35  # of a source word's translations have the word, if it is to explain that
MOST_COMPARED = 100  # of those


class Findings(NamedTuple):
    words: dict[CorrectionId, str]  # by the id of a correction that has one
    planters: set[int | None]  # the authors who make a habit of it


def find(corrections: Sequence[Correction], questioned: Collection[CorrectionId]) -> Findings:
    """Look for planted words in the corrections whose ids are `questioned`."""
    found = Findings({}, set())
    by_author = defaultdict(list)
    for each in corrections:
        if each.id in questioned:
            by_author[each.author].append(each)
    if not by_author:
        return found
    # Machine output, and what other people than strangers wrote, show how common a word is.
    usual = [each.made_from for each in corrections if each.made_from]
    usual += [each.example.target for each in corrections if each.id not in questioned]
    frequency = Counter(word for text in usual for word in words(text))
    by_stem = defaultdict(list)
    for each in corrections:
        for stem in stems(each.example.source):
            by_stem[stem].append(each.example.target)

    @cache
    def translates(stem: str, word: str) -> bool:
        targets = by_stem[stem][-MOST_COMPARED:]
        return sum(word in words(target) for target in targets) >= TELLING * len(targets)

    def is_planted(word: str, own: Sequence[Correction], places: list[int], chance: float) -> bool:
        rate = (frequency[word] + 0.5) / (len(usual) + 1)
        if frequency[word] >= max(FEWEST, EVERYDAY * len(usual)):
            return False
        if bdtrc(len(places) - 1, places[-1] - places[0] + 1, rate) > chance:
            return False
        shared = Counter(stem for place in places for stem in stems(own[place].example.source))
        in_most = (stem for stem, count in shared.items() if 2 * count > len(places))
        return not any(translates(stem, word) for stem in in_most)

    for author, own in by_author.items():
        own.sort(key=lambda each: each.at or 0)
        for word, places in _added(own).items():
            if any(is_planted(word, own, *each) for each in _stretches(places, len(own))):
                found.words.update(dict.fromkeys((own[place].id for place in places), word))
        if sum(each.id in found.words for each in own[-LATEST:]) >= HABIT:
            found.planters.add(author)
    return found


def _added(corrections: Sequence[Correction]) -> dict[str, list[int]]:
    """Map each word to the places of the corrections that add it to output and source."""
    places = defaultdict(list)
    for place, each in enumerate(corrections):
        source, target = each.example[:2]
        for word in words(target) - words(each.made_from) - words(source):
            if len(word) > 1 or not word.isascii():  # and so is not what follows an apostrophe
                places[word].append(place)
    return places


def _stretches(places: list[int], count: int) -> Iterator[tuple[list[int], float]]:
    """Yield each run of places that could reveal a planted word, with its significance level."""
    for start, first in enumerate(places):
        for end in range(start + FEWEST, bisect_left(places, first + STRETCH) + 1):
            yield places[start:end], CHANCE
    if places[-1] == count - 1:
        for length in range(2, min(len(places), LATEST) + 1):
            if places[-length] == count - length:
                yield places[-length:], EARLY_CHANCE
