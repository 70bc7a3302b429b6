"""An inverted index from words, and pairs of neighbouring words, to the sentences that hold them.

Terms are 32-bit hashes. A collision only adds a candidate, which is then compared as text.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from translation.engine.kernels.arrays import (
    Flags,
    Ints,
    look_up,
    offsets,
    ranges,
    run_starts,
    sums,
)
from translation.engine.storage import folders

_MIXER = np.uint32(0x9E3779B1)
_BUDGET = 60_000  # postings read for one sentence


@lru_cache(1 << 18)
def _term(word: str) -> int:
    return crc32(word.encode())


def word_terms(words: Sequence[str]) -> Ints:
    return np.array([_term(word) for word in words], np.uint32)


def pair_terms(first: Ints, second: Ints) -> Ints:
    return (first * _MIXER ^ second) * _MIXER


class Postings(NamedTuple):
    terms: Ints  # sorted
    starts: Ints
    sentences: Ints  # for each term, in rising order
    occurrences: Ints  # of each term, counting repeats within a sentence
    lengths: Ints  # of the sentences

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        hashes, sizes = array("I"), array("I")
        for words in sentences:
            hashes.extend(map(_term, words))
            sizes.append(len(words))
        single, lengths = np.array(hashes, np.uint32), np.array(sizes, np.int32)
        owners = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        inside = owners[1:] == owners[:-1]
        pairs = pair_terms(single[:-1], single[1:])[inside]
        entries = np.concatenate((single, pairs)).astype(np.uint64) << np.uint64(32)
        entries |= np.concatenate((owners, owners[1:][inside]))
        entries.sort()
        terms = (entries >> np.uint64(32)).astype(np.uint32)
        firsts, distinct = run_starts(terms), run_starts(entries)
        return cls(
            terms[firsts],
            np.append(np.searchsorted(distinct, firsts), len(distinct)),
            entries[distinct].astype(np.uint32),
            np.diff(firsts, append=len(terms)).astype(np.uint32),
            lengths,
        )

    def frequency(self, terms: Ints) -> Ints:
        return look_up(self.terms, self.occurrences, terms, 0)

    def sharing(self, words: Sequence[str]) -> "Shared":
        """Find the sentences that have the rarest of these words and pairs."""
        sentences, sizes, is_word = self._read(words)
        # The lowest bit tells a word from a pair, so that one sort counts both.
        hits = np.sort(sentences.astype(np.int64) << 1 | np.repeat(is_word, sizes))
        firsts = run_starts(hits >> 1)
        edges = np.append(firsts, len(hits))
        found = np.diff(offsets(hits & 1)[edges])
        return Shared(hits[firsts] >> 1, np.diff(edges), int(is_word.sum()) - found)

    def related(self, words: Sequence[str]) -> Ints:
        """Rank sentences by the rare terms that they have of these, and by their overlap."""
        hits, sizes, _ = self._read(words)
        sentences, owners, shared = np.unique(hits, return_inverse=True, return_counts=True)
        rarity = sums(owners, 1 / np.repeat(sizes, sizes))
        overlap = shared / (len(words) + self.lengths[sentences])
        return sentences[np.argsort(-rarity - overlap, kind="stable")]

    def _read(self, words: Sequence[str]) -> tuple[Ints, Ints, Flags]:
        """Read the terms' sentences end to end, with how many each has and whether it is a word.

        Frequent terms say little and cost much, so they are read only while the budget lasts.
        """
        single = word_terms(words)
        distinct = np.unique(single)
        terms = np.concatenate((distinct, np.unique(pair_terms(single[:-1], single[1:]))))
        rows = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        sizes = (self.starts[rows + 1] - self.starts[rows]) * (self.terms[rows] == terms)
        order = np.argsort(sizes, kind="stable")
        read = order[offsets(sizes[order])[:-1] < _BUDGET]
        sizes = np.minimum(sizes[read], _BUDGET)
        return self.sentences[ranges(self.starts[rows[read]], sizes)], sizes, read < len(distinct)

    def save(self, folder: Path) -> None:
        folders.save(folder, **self._asdict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(folders.load(folder, name) for name in cls._fields))


class Shared(NamedTuple):
    sentences: Ints
    terms: Ints  # how many each has
    missing: Ints  # words that each is known to lack
