"""The example index: one human translation for each source sentence, found exactly or roughly."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from rapidfuzz.distance import Levenshtein

from translation.engine.examples import Example
from translation.engine.kernels.arrays import Ints, offsets
from translation.engine.memory.inverted_index import Postings
from translation.engine.memory.tokens import keys
from translation.engine.storage import folders
from translation.engine.text.normalise import normalise

LEAST_STANDING = 0.5  # weight and votes; a translation with less is not shown as a person's word
_COMPARED = 40  # candidates for one sentence
_FIELDS = 3  # source, target and draft
_ARRAYS = "letters", "field_starts", "digests"


class Match(NamedTuple):
    number: int
    example: Example
    similarity: float  # one less the word edits per word


def prevailing(examples: Iterable[Example]) -> list[Example]:
    """Pick each source's translation with the most weight and votes, and of equals the latest."""
    standings: dict[str, dict[str, float]] = defaultdict(dict)
    drafts = {}
    for example in examples:
        source, target = normalise(example.source), normalise(example.target)
        if source and target and not example.synthetic:
            wordings = standings[source]
            wordings[target] = wordings.pop(target, 0) + example.weight + example.votes
            if example.draft:
                drafts[source] = normalise(example.draft)
    winners = []
    for source, wordings in standings.items():
        target = max(reversed(wordings), key=wordings.__getitem__)
        if wordings[target] >= LEAST_STANDING:
            winners.append(Example(source, target, draft=drafts.get(source, "")))
    return winners


def indexed(examples: Iterable[Example]) -> list[Example]:
    """List the examples that an index of these would hold, by their numbers in it."""
    return sorted(prevailing(examples), key=lambda example: _digest(example.source))


@dataclass(frozen=True)
class Index:
    letters: Ints  # UTF-8: each example's fields in turn
    field_starts: Ints
    digests: Ints  # of the sources. Examples are in this order
    postings: Postings

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        return cls.of_ordered(indexed(examples))

    @classmethod
    def of_ordered(cls, chosen: Sequence[Example]) -> Self:
        """Index what `indexed` has chosen."""
        fields = [text.encode() for e in chosen for text in (e.source, e.target, e.draft)]
        return cls(
            np.frombuffer(b"".join(fields), np.uint8),
            offsets(np.fromiter(map(len, fields), np.int64, len(fields))),
            np.array([_digest(example.source) for example in chosen], np.uint32),
            Postings.of(keys(example.source) for example in chosen),
        )

    def __len__(self) -> int:
        return len(self.digests)

    def __getitem__(self, number: int) -> Example:
        if not 0 <= number < len(self):
            raise IndexError(number)
        source, target, draft = (self._field(_FIELDS * number + i) for i in range(_FIELDS))
        return Example(source, target, draft=draft)

    def source(self, number: int) -> str:
        return self._field(_FIELDS * number)

    def _field(self, i: int) -> str:
        return self.letters[self.field_starts[i] : self.field_starts[i + 1]].tobytes().decode()

    def number_of(self, text: str) -> int | None:
        """Find the example whose source is this normalised text."""
        digest = np.uint32(_digest(text))
        first, last = (int(self.digests.searchsorted(digest, side)) for side in ("left", "right"))
        return next((n for n in range(first, last) if self.source(n) == text), None)

    def exact(self, text: str) -> Example | None:
        return None if (number := self.number_of(text)) is None else self[number]

    def similar(self, text: str, count: int, least: float = 0.0) -> list[Match]:
        """Find the most similar examples, best first. Ties go to the closest in characters."""
        wanted, scored = keys(text), []
        for number in self.candidates(wanted, least):
            source = self.source(number)
            similarity = Levenshtein.normalized_similarity(wanted, keys(source))
            if similarity > 0 and similarity >= least:
                scored.append((-similarity, Levenshtein.distance(text, source), number))
        return [Match(number, self[number], -score) for score, _, number in sorted(scored)[:count]]

    def candidates(self, wanted: Sequence[str], least: float = 0.0) -> list[int]:
        """Find the examples that share most with these keys, and may reach `least` similarity."""
        if not (wanted and len(self)):
            return []
        shared = self.postings.sharing(wanted)
        lengths = self.postings.lengths[shared.sentences]
        edits = shared.missing + np.maximum(lengths - len(wanted), 0)  # at the least
        possible = np.flatnonzero(edits <= (1 - least) * np.maximum(lengths, len(wanted)) + 1e-9)
        merit = shared.terms[possible] - np.abs(lengths[possible] - len(wanted)) / 2
        best = possible[np.argsort(-merit, kind="stable")[:_COMPARED]]
        return list(shared.sentences[best].tolist())

    def save(self, folder: Path) -> None:
        folders.save(folder, **{name: getattr(self, name) for name in _ARRAYS})
        self.postings.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        letters, field_starts, digests = (folders.load(folder, name) for name in _ARRAYS)
        return cls(letters, field_starts, digests, Postings.load(folder))


def _digest(text: str) -> int:
    return crc32(text.encode())
