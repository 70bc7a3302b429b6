"""How often words are linked to each other, and the lexical weights that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Floats, Keys, Records, sums
from translation.engine.kernels.hashing import ENTRY, extend, locate, new_table, word_keys
from translation.engine.storage import folders

# Keys that no word has, as none holds a space. A count against ANY is a word's total.
NOTHING, ANY = word_keys(["no word", "any word"])


@dataclass(frozen=True)
class Lexicon:
    keys: Keys  # of (source word, target word), sorted
    counts: Floats

    @classmethod
    def of(cls, bitext: Bitext) -> Self:
        sides = []
        for side, text in enumerate((bitext.source, bitext.target)):
            keys = text.vocabulary.keys[text.words]
            sides.append((keys[bitext.links[:, side]], np.delete(keys, bitext.links[:, side])))
        (source, lone_source), (target, lone_target) = sides
        source = np.concatenate((source, lone_source, np.full(len(lone_target), NOTHING)))
        target = np.concatenate((target, np.full(len(lone_source), NOTHING), lone_target))
        tallies = [
            np.unique(_pair_keys(*pair), return_counts=True)
            for pair in ((source, target), (source, ANY), (ANY, target))
        ]
        return cls._sum(*map(np.concatenate, zip(*tallies, strict=True)))

    @classmethod
    def _sum(cls, keys: Keys, counts: Floats) -> Self:
        distinct, ids = np.unique(keys, return_inverse=True)
        return cls(distinct, sums(ids, counts))

    def plus(self, other: "Lexicon") -> "Lexicon":
        return self._sum(np.append(self.keys, other.keys), np.append(self.counts, other.counts))

    def between(self, source: Keys | np.uint64, target: Keys | np.uint64) -> Floats:
        """The number of links between each source and target word."""
        counts: Floats = self._table["count"][locate(self._table, _pair_keys(source, target))]
        return counts.astype(np.float64)

    @cached_property
    def _table(self) -> Records:
        table = new_table(ENTRY, len(self.keys), load=0.4)
        table["count"][locate(table, self.keys, claim=True)] = self.counts
        return table

    @property
    def link_count(self) -> float:
        """Each link is counted three times: for its pair of words and in both their totals."""
        return float(self.counts.sum() / 3)

    def token_weights(self, bitext: Bitext) -> tuple[Floats, Floats]:
        """Each source and target token's factor in a lexical weight (Koehn et al. 2003), as a log.

        A phrase pair holds all the links of its words, so a word's factor is the same in every
        pair that covers it, and a pair's lexical weight is a sum over a span.
        """
        source, target, links = bitext
        source_keys, target_keys = source.vocabulary.keys, target.vocabulary.keys
        linked = source.words[links[:, 0]], target.words[links[:, 1]]
        joint = self.between(source_keys[linked[0]], target_keys[linked[1]])
        totals = self.between(source_keys, ANY), self.between(ANY, target_keys)
        alone = (
            self.between(source_keys, NOTHING) / max(1, self.between(ANY, NOTHING)[0]),
            self.between(NOTHING, target_keys) / max(1, self.between(NOTHING, ANY)[0]),
        )
        weights = []
        for side, text in enumerate((source, target)):
            conditional = joint / totals[1 - side][linked[1 - side]]
            summed = np.bincount(links[:, side], conditional, len(text.words))
            degree = np.bincount(links[:, side], minlength=len(text.words))
            mean = np.divide(summed, degree, out=alone[side][text.words], where=degree > 0)
            weights.append(np.log(mean))
        return weights[0], weights[1]

    def save(self, folder: Path) -> None:
        folders.save(folder, lexicon_keys=self.keys, lexicon_counts=self.counts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folders.load(folder, "lexicon_keys"), folders.load(folder, "lexicon_counts"))


def _pair_keys(source: Keys | np.uint64, target: Keys | np.uint64) -> Keys:
    keys: Keys = extend(np.atleast_1d(source), np.atleast_1d(target))
    return keys
