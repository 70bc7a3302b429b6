"""A phrase table. Its pairs hold no words: they point into the aligned text they came from."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Floats, Ints, Keys, Records, run_starts
from translation.engine.kernels.hashing import ENTRY, extend, locate, new_table, phrase_keys
from translation.engine.storage import folders

MONOTONE, SWAP, DISCONTINUOUS = range(3)  # orientations, in the order of Moses's files
ORIENTATIONS = 3

PAIR = np.dtype(
    [
        ("source", "u4"),
        ("target", "u4"),
        ("links", "u4"),
        ("count", "f4"),
        ("source_length", "u1"),
        ("target_length", "u1"),
        ("link_count", "u2"),
    ]
)


def side_keys(bitext: Bitext, pairs: Records, side: str) -> Keys:
    """The key of each pair's "source" or "target" phrase."""
    text = getattr(bitext, side)
    return phrase_keys(text.vocabulary.keys, text.words, pairs[side], pairs[f"{side}_length"])


def pair_keys(bitext: Bitext, pairs: Records) -> Keys:
    keys: Keys = extend(side_keys(bitext, pairs, "source"), side_keys(bitext, pairs, "target"))
    return keys


def span_sums(running: NDArray[Any], pairs: Records, side: str) -> NDArray[Any]:
    """From running totals over a text's tokens, the sum over one side of each pair."""
    sums: NDArray[Any] = running[pairs[side] + pairs[f"{side}_length"]] - running[pairs[side]]
    return sums


def add_to_index(index: Records, source_keys: Keys, first_row: int = 0) -> None:
    """Record where each source phrase's pairs are. Pairs with one source must be adjacent."""
    starts = run_starts(source_keys)
    slots = locate(index, source_keys[starts], claim=True)
    index["first"][slots] = starts + first_row
    index["count"][slots] = np.diff(starts, append=len(source_keys))


@dataclass(frozen=True)
class PhraseTable:
    bitext: Bitext
    pairs: Records
    scores: Floats  # a row for each pair, as natural logarithms
    reordering: Floats  # likewise: the orientations to the phrase before, then to the one after
    index: Records  # source phrase key -> its first pair and their count

    @classmethod
    def of(cls, bitext: Bitext, pairs: Records, scores: Floats, reordering: Floats) -> Self:
        """A table of pairs that come in any order."""
        keys = side_keys(bitext, pairs, "source")
        order = np.argsort(keys, kind="stable")
        index = new_table(ENTRY, len(run_starts(keys[order])))
        add_to_index(index, keys[order])
        scores, reordering = scores.astype(np.float32), reordering.astype(np.float32)
        return cls(bitext, pairs[order], scores[order], reordering[order], index)

    def rows_of(self, source_keys: Keys) -> tuple[Ints, Ints]:
        """The first row and the number of rows of each source phrase."""
        entries = self.index[locate(self.index, source_keys)]
        return entries["first"].astype(np.int64), entries["count"].astype(np.int64)

    def with_reordering_of(self, other: "PhraseTable") -> "PhraseTable":
        """Copy `other`'s reordering scores for shared pairs, as Moses keeps one set for a pair."""
        keys = (pair_keys(table.bitext, table.pairs) for table in (self, other))
        _, ours, theirs = np.intersect1d(next(keys), next(keys), True, True)
        reordering = self.reordering.copy()
        reordering[ours] = other.reordering[theirs]
        return replace(self, reordering=reordering)

    def inner_links(self, row: int) -> list[tuple[int, int]]:
        source, target, first, *_, size = self.pairs[row].item()
        links = self.bitext.links[first : first + size].tolist()
        return [(i - source, j - target) for i, j in links]

    def save(self, folder: Path) -> None:
        self.bitext.save(folder)
        arrays = {"scores": self.scores, "reordering": self.reordering, "index": self.index}
        folders.save(folder, pairs=self.pairs, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        names = "pairs", "scores", "reordering", "index"
        return cls(Bitext.load(folder), *(folders.load(folder, name) for name in names))
