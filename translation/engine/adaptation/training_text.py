"""Tells whether a model has seen a sentence or a word in training."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from translation.engine.adaptation.inputs import Inputs
from translation.engine.corpus import Text
from translation.engine.examples import alphanumerics, wording
from translation.engine.storage.checksums import verify
from translation.engine.storage.manifest import BASELINE
from translation.engine.text.escaping import unescape
from translation.engine.text.sides import BOUND


class _Side:
    """One language's sentences, compared by letters and digits so that tokenising is ignored."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._spellings = [alphanumerics(unescape(each)) for each in text.vocabulary.spellings]
        sums = np.fromiter(map(_checksum, self._spellings), np.int64, len(self._spellings))
        totals = np.concatenate(([0], np.cumsum(sums[text.words])))
        checksums = np.diff(totals[text.starts])
        self._order = np.argsort(checksums)
        self._sorted = checksums[self._order]

    def __contains__(self, sentence: str) -> bool:
        wanted = alphanumerics(sentence)
        first, last = self._sorted.searchsorted([_checksum(wanted), _checksum(wanted) + 1])
        return bool(wanted) and any(
            self._joined(each) == wanted for each in self._order[first:last]
        )

    def _joined(self, number: int) -> str:
        start, end = self._text.starts[number : number + 2]
        return "".join(self._spellings[word] for word in self._text.words[start:end].tolist())

    @cached_property
    def words(self) -> frozenset[str]:
        """The text's whole words, with their morphs joined again."""
        bound = [each.startswith(BOUND) for each in self._text.vocabulary.spellings]
        if not any(bound):
            return frozenset(self._spellings)
        pieces = [
            " " * (not joins) + own for own, joins in zip(self._spellings, bound, strict=True)
        ]
        return frozenset("".join(map(pieces.__getitem__, self._text.words.tolist())).split())


def _checksum(letters: str) -> int:
    """Sum over the letters, so that a sentence's checksum is the sum of its tokens'."""
    return sum(ord(letter) ** 3 % 1_000_003 for letter in letters)


class TrainingText:
    def __init__(self, model: Path) -> None:
        self._sources = _Side(Text.load(model / BASELINE / "table" / "source"))
        self._targets = _Side(Text.load(model / BASELINE / "text"))
        self._adapted_on = {wording(each.source) for each in Inputs.of_model(model).examples}

    def has(self, source: str, translations: Iterable[str]) -> bool:
        """Whether it has the sentence, or its language model has one of these translations."""
        seen = source in self._sources or wording(source) in self._adapted_on
        return seen or any(each in self._targets for each in translations)

    @property
    def target_words(self) -> frozenset[str]:
        return self._targets.words


def of(model: Path) -> TrainingText:
    return _open(model.resolve(), verify(model))


@lru_cache(maxsize=4)
def _open(model: Path, stamp: int) -> TrainingText:
    return TrainingText(model)
