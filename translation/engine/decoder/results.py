"""What decoding one sentence gives. Words and feature values are worked out when asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from translation.engine.decoder.derivations import FIRST_LM, REORDERING, Paths, measure
from translation.engine.decoder.options import PASSED_THROUGH, Options
from translation.engine.kernels.arrays import Floats, Ints, Keys, offsets, ranges
from translation.engine.lm.automaton import Automaton
from translation.engine.phrases.table import PhraseTable

_FIELDS = ["start", "end", "table", "pair", "words", "length"]


class Phrase(NamedTuple):
    """The translation of source words start to end, exclusive."""

    start: int
    end: int
    words: list[str]
    table: PhraseTable | None  # None for an unknown word
    row: int

    def links(self) -> list[tuple[int, int]]:
        """Word links, counted from the phrase's first words."""
        return self.table.inner_links(self.row) if self.table else [(0, 0)] * len(self.words)


def unknown_positions(phrases: Sequence[Phrase]) -> list[int]:
    """Which words of a translation were copied from the source for want of a translation."""
    copied = [phrase.table is None for phrase in phrases for _ in phrase.words]
    return [position for position, unknown in enumerate(copied) if unknown]


@dataclass(frozen=True)
class Results:
    """The derivations of one sentence, best first."""

    source: Sequence[str]
    tables: Sequence[PhraseTable]
    lms: tuple[Automaton, ...]
    columns: Ints  # for each of the model's weights, the column that `measure` gives its value in
    options: Options
    paths: Paths

    def __len__(self) -> int:
        return len(self.paths.scores)

    def score(self, rank: int = 0) -> float:
        return float(self.paths.scores[rank])

    def phrases(self, rank: int = 0) -> list[Phrase]:
        chosen = self.paths.options[self.paths.starts[rank] : self.paths.starts[rank + 1]]
        ids, phrases = self.options.words["id"], []
        for start, end, number, row, first, length in self.options.ranked[_FIELDS][chosen].tolist():
            table = None if number == PASSED_THROUGH else self.tables[number]
            spellings = table.bitext.target.vocabulary if table else self.source
            words = [spellings[word] for word in ids[first : first + length].tolist()]
            phrases.append(Phrase(start, end, words, table, row))
        return phrases

    def word_keys(self) -> tuple[Keys, Ints]:
        """The words of all derivations, end to end, and where each derivation starts."""
        steps = self.options.ranked[self.paths.options]
        keys = self.options.words["key"][ranges(steps["words"], steps["length"])]
        return keys, offsets(steps["length"])[self.paths.starts]

    def values(self) -> Floats:
        """The feature values of each derivation, in the order of the model's weights."""
        steps = self.options.ranked[self.paths.options]
        owners = np.repeat(np.arange(len(self)), np.diff(self.paths.starts))
        reordering = np.zeros((len(steps), REORDERING.stop), np.float32)
        sums = []
        for number, table in enumerate(self.tables):
            used = np.flatnonzero(steps["table"] == number)
            rows = steps["pair"][used]
            reordering[used] = table.reordering[rows]
            sums += [
                np.bincount(owners[used], column, len(self)) for column in table.scores[rows].T
            ]
        values = np.zeros((len(self), FIRST_LM + self.options.lm_words.shape[1]))
        if self.source:
            measure(self.lms, self.options, self.paths, reordering, values)
        return np.column_stack((values, *sums))[:, self.columns]
