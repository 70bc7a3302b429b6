"""Synthetic pairs: monolingual text and a machine's translation of it, through ATLAS's filters."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from translation.engine.examples import Example, wording
from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import ends_sentence
from translation.errors import InputError
from translation.formats import writing
from translation.formats.units import Langs

SHORTEST, LONGEST = 80, 800  # characters
LEAST_LETTERS = 0.7
LEAST_AGREEMENT, LEAST_ROUND_TRIP = 50, 40
SOURCE, TARGET = "source", "target"
WEIGHT = 0.1  # of a correction's; at 0.3, unfiltered pairs did harm

LENGTH = f"not {SHORTEST} to {LONGEST} characters long"
PUNCTUATION = "without sentence-final punctuation"
LETTERS = f"with under {LEAST_LETTERS:.0%} letters"
REPEATED = "repeated"
UNTRANSLATED = "not translated"
DISAGREEMENT = "on which the two systems disagree"
ROUND_TRIP = "that do not survive back-translation"

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}\p{N}]+")

Machine = Callable[[str], str]  # gives "" for a text that it refuses
Named = tuple[str, Langs]  # a system or model, and the way that it translates


class Pair(NamedTuple):
    source: str
    target: str
    machine_side: str
    agreement: int | None = None
    round_trip: int | None = None

    @property
    def original(self) -> str:
        return self.target if self.machine_side == SOURCE else self.source


def example(source: str, target: str, document: str = "") -> Example:
    return Example(source, target, WEIGHT, document, synthetic=True)


def machine_side(langs: Langs, system: Named, second: Named | None, back: Named | None) -> str:
    """The side of the pairs that these systems will write, if they fit together."""
    way = langs[::-1] if system[1] == langs[::-1] else langs
    for named, wanted in (system, way), (second, way), (back, way[::-1]):
        if named and named[1] != wanted:
            raise InputError(f"{named[0]} translates {'-'.join(named[1])}, not {'-'.join(wanted)}.")
    if second == system:
        raise InputError(f"{system[0]} always agrees with itself; choose another second system.")
    return TARGET if way == langs else SOURCE


def objection(sentence: str) -> str:
    """Why a sentence is not worth translating, if it is not."""
    if not SHORTEST <= len(sentence) <= LONGEST:
        return LENGTH
    if not ends_sentence(sentence):
        return PUNCTUATION
    return LETTERS if len(_NOT_LETTERS.sub("", sentence)) < LEAST_LETTERS * len(sentence) else ""


def agreement(one: str, other: str) -> int:
    """The percentage of the longer translation's words that the other has too."""
    ours, theirs = (Counter(_WORD.findall(text.casefold())) for text in (one, other))
    return 100 * (ours & theirs).total() // max(ours.total(), theirs.total(), 1)


def round_trip(original: str, returned: str) -> int:
    from translation.engine.metrics.scores import BLEU  # slow to import

    reference, output = (" ".join(_WORD.findall(text)) for text in (original, returned))
    return round(BLEU.score(BLEU.statistics([output], [[reference]])))


@dataclass(frozen=True)
class Synthesiser:
    machine_side: str
    system: Machine
    second: Machine | None = None
    back: Machine | None = None
    least_agreement: int = LEAST_AGREEMENT
    least_round_trip: int = LEAST_ROUND_TRIP

    def pair(self, sentence: str) -> Pair | str:
        """Make a pair, or say why not. Each system is asked only if the earlier filters passed."""
        translation = normalise(self.system(sentence))
        if not translation or wording(translation) == wording(sentence):
            return UNTRANSLATED
        agreed = returned = None
        if self.second:
            agreed = agreement(translation, self.second(sentence))
            if agreed < self.least_agreement:
                return DISAGREEMENT
        if self.back:
            returned = round_trip(sentence, self.back(translation))
            if returned < self.least_round_trip:
                return ROUND_TRIP
        sides = (translation, sentence) if self.machine_side == SOURCE else (sentence, translation)
        return Pair(*sides, self.machine_side, agreed, returned)


@dataclass
class Tally:
    """Applies the filters, and counts what each removes."""

    kept: int = 0
    removed: Counter[str] = field(default_factory=Counter)

    def suitable(
        self, sentences: Iterable[str], own_objection: Callable[[str], str] = lambda _: ""
    ) -> Iterator[str]:
        seen: set[str] = set()
        for sentence in sentences:
            reason = objection(sentence) or own_objection(sentence)
            if reason := reason or REPEATED * (wording(sentence) in seen):
                self.removed[reason] += 1
            else:
                seen.add(wording(sentence))
                yield sentence

    def passed(self, outcomes: Iterable[Pair | str]) -> Iterator[Pair]:
        for outcome in outcomes:
            if isinstance(outcome, str):
                self.removed[outcome] += 1
            else:
                self.kept += 1
                yield outcome

    def require_pairs(self) -> None:
        if not self.kept:
            raise InputError(str(self))

    def __str__(self) -> str:
        read = self.kept + self.removed.total()
        parts = [f"Made {self.kept:,} synthetic pairs from {read:,} sentences."]
        return " ".join(parts + [f"Removed {n:,} {why}." for why, n in self.removed.most_common()])


def table(pairs: Iterable[Pair], langs: Langs) -> Iterator[bytes]:
    """Write the pairs as TSV. Each row is marked synthetic, so sorting or cutting loses no mark."""
    header = *langs, "synthetic", "agreement", "round_trip"
    return writing.encoded(writing.delimited(header, pairs, "\t"))
