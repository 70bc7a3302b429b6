"""Finds a word that one author keeps adding to sentences that give no cause for it.

Someone who has earned standing can still spoil good corrections in this way, and the held-out
check does not see it, since the scores hardly fall.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from scipy.special import bdtrc

from feedback.differences import stems, words
from translation.lessons import Correction

STRETCH = 20  # of an author's corrections, one after another
FEWEST = 3  # of those that add the word
CHANCE = 1e-7  # of an honest author's adding it so often, given how common it is in the project
TELLING = 3  # a source word explains it if most have that, and this many times more than usual


class _Rates:
    """The share of texts that have each word."""

    def __init__(self, texts: Sequence[set[str]]) -> None:
        self._counts, self._size = Counter(word for text in texts for word in text), len(texts)

    def __getitem__(self, word: str) -> float:
        return (self._counts[word] + 0.5) / (self._size + 1)


def find(corrections: Sequence[Correction], questioned: Collection[int]) -> set[int]:
    """Of the corrections whose ids are `questioned`, those that have such a word."""
    by_author = defaultdict(list)
    for each in corrections:
        if each.id in questioned:
            by_author[each.author].append(each)
    if not by_author:
        return set()
    # Machine output, and what other people than strangers wrote, show how common a word is.
    usual = [each.made_from for each in corrections if each.made_from]
    usual += [each.example.target for each in corrections if each.id not in questioned]
    in_targets = _Rates([words(text) for text in usual])
    in_sources = _Rates([stems(each.example.source) for each in corrections])

    def is_planted(word: str, having: Sequence[Correction], places: list[int]) -> bool:
        tries = places[-1] - places[0] + 1
        if bdtrc(len(having) - 1, tries, in_targets[word]) > CHANCE:
            return False
        shared = Counter(stem for each in having for stem in stems(each.example.source))
        shares = ((stem, count / len(having)) for stem, count in shared.items())
        return not any(
            share > 0.5 and share >= TELLING * in_sources[stem] for stem, share in shares
        )

    found: set[int] = set()
    for own in by_author.values():
        for word, places in _added(own).items():
            if any(is_planted(word, [own[at] for at in run], run) for run in _stretches(places)):
                found.update(own[place].id for place in places)
    return found


def _added(corrections: Sequence[Correction]) -> dict[str, list[int]]:
    """By word, the places of the corrections that have it although output and source do not."""
    places = defaultdict(list)
    for place, each in enumerate(corrections):
        source, target = each.example[:2]
        for word in words(target) - words(each.made_from) - words(source):
            if len(word) > 1 or not word.isascii():  # and so is not what follows an apostrophe
                places[word].append(place)
    return places


def _stretches(places: list[int]) -> Iterator[list[int]]:
    for start, first in enumerate(places):
        for end in range(start + FEWEST, bisect_left(places, first + STRETCH) + 1):
            yield places[start:end]
