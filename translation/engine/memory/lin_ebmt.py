"""Lin-EBMT (ATLAS D6.1, section 4.1.4): match, align, and recombine, on surface forms alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz.distance import LCSseq

from translation.engine.kernels.arrays import Floats, Ints, offsets, ranges
from translation.engine.memory.index import Index
from translation.engine.memory.inverted_index import Postings, pair_terms, word_terms
from translation.engine.memory.tokens import is_code, is_number, key, keys, tokenise, words
from translation.engine.output import Origin, Output
from translation.engine.storage import folders
from translation.engine.text.detokeniser import detokenise
from translation.engine.text.normalise import normalise

_SAME_FRAGMENT, _NEVER_SEEN = -3.0, -2.0  # the paper's entries of the recombination matrix
_GAP_PENALTY = 0.01  # of equally long subsequences, the one in fewest pieces is best
_LONGEST = 200  # tokens; the matrix grows with the square, so longer text is translated in parts


class Fragment(NamedTuple):
    place: int  # of the input word that it comes from
    text: str
    unknown: bool = False


@dataclass(frozen=True)
class LinEbmt:
    index: Index
    links: Ints  # for each token of each target, the source token that it is aligned to, or -1
    link_starts: Ints
    bigrams: Postings  # of the targets

    @classmethod
    def of(cls, index: Index, links: Ints, link_starts: Ints) -> Self:
        targets = (keys(index[number].target) for number in range(len(index)))
        return cls(index, links, link_starts, Postings.of(targets))

    def without(self, sources: Iterable[str]) -> Self:
        """Return a copy that lacks the examples of these sources, without aligning again."""
        gone = {self.index.number_of(normalise(source)) for source in sources}
        numbers = np.array([n for n in range(len(self.index)) if n not in gone], np.int64)
        sizes = np.diff(self.link_starts)[numbers]
        links = self.links[ranges(self.link_starts[numbers], sizes)]
        return self.of(Index.of(map(self.index.__getitem__, numbers)), links, offsets(sizes))

    def translate(self, text: str, lang: str) -> Output:
        source, fragments = words(text), []
        for start in range(0, len(source), _LONGEST):
            part = source[start : start + _LONGEST]
            fragments += self._recombine(sorted(self._cover(part), key=lambda each: each.place))
        result, spans = detokenise([fragment.text for fragment in fragments], lang)
        first = next((i for i, letter in enumerate(result) if letter.isalnum()), 0)
        capital = result[first : first + 1].upper()
        if len(capital) == 1 and not next(filter(str.isalnum, text), "").islower():
            result = result[:first] + capital + result[first + 1 :]
        unknown = [span for span, each in zip(spans, fragments, strict=True) if each.unknown]
        return Output(result, unknown, Origin.EXAMPLES)

    def _cover(self, source: Sequence[str]) -> Iterator[Fragment]:
        """Take the longest common subsequence with any example out of the input, and repeat."""
        left = list(range(len(source)))
        while match := self._best_match([source[i].casefold() for i in left]):
            number, pairs = match
            yield from self._aligned(number, {theirs: left[ours] for ours, theirs in pairs})
            covered = {ours for ours, _ in pairs}
            left = [place for i, place in enumerate(left) if i not in covered]
        for place in left:
            word = source[place]
            yield Fragment(place, word, word[0].isalpha() and not is_code(word))

    def _best_match(self, wanted: Sequence[str]) -> tuple[int, list[tuple[int, int]]] | None:
        """Find the best example, and the positions of the words that it shares with `wanted`. As in
        the paper, punctuation alone is no match."""
        best, best_score = None, 0.0
        content = [key(word) for word in wanted if word[0].isalnum() and not is_number(word)]
        for number in self.index.candidates(content):
            theirs = [word.casefold() for word in words(self.index.source(number))]
            blocks = LCSseq.editops(wanted, theirs).as_matching_blocks()
            pairs = [(block.a + i, block.b + i) for block in blocks for i in range(block.size)]
            score = sum(wanted[ours][0].isalnum() for ours, _ in pairs) - _GAP_PENALTY * len(blocks)
            if score > best_score:
                best, best_score = (number, pairs), score
        return best

    def _aligned(self, number: int, places: dict[int, int]) -> Iterator[Fragment]:
        """The runs of target words that are aligned to these source words. A word that is aligned
        to nothing goes with the next one that is."""
        example = self.index[number]
        tokens = tokenise(example.target)
        links = self.links[self.link_starts[number] : self.link_starts[number + 1]].tolist()
        for i in reversed(range(len(links) - 1)):
            links[i] = links[i] if links[i] >= 0 else links[i + 1]
        # Words that are neighbours in the input have the same number here.
        stretches = {word: place - rank for rank, (word, place) in enumerate(places.items())}
        for stretch, group in groupby(range(len(tokens)), lambda i: stretches.get(links[i])):
            if stretch is not None:
                run = list(group)
                text = example.target[tokens[run[0]].start : tokens[run[-1]].end]
                opening = tokens[0].text
                if run[0] == 0 and opening[1:].islower() and opening not in example.source:
                    text = text[0].lower() + text[1:]  # it was a capital only for coming first
                yield Fragment(min(places[links[i]] for i in run), text)

    def _recombine(self, fragments: Sequence[Fragment]) -> list[Fragment]:
        """Join the two sequences with the greatest entry of the matrix, for as long as any two
        have been seen together. The rest keep the order of the input, and a full stop ends it."""
        closing = [fragment for fragment in fragments if fragment.text[-1] in ".!?"][-1:]
        fragments = [fragment for fragment in fragments if fragment not in closing]
        chains = {i: [i] for i in range(len(fragments))}  # by first fragment
        matrix = self._matrix(fragments)
        for cell in np.argsort(-matrix, axis=None, kind="stable").tolist():
            last, first = divmod(cell, len(fragments))
            if matrix[last, first] < 0:
                break
            head = next((head for head, chain in chains.items() if chain[-1] == last), None)
            if head is not None and head != first and first in chains:
                chains[head] += chains.pop(first)
        return [fragments[i] for chain in sorted(chains.values(), key=min) for i in chain] + closing

    def _matrix(self, fragments: Sequence[Fragment]) -> Floats:
        """Dice's coefficient of each fragment's last word and each one's first."""
        own = [keys(fragment.text) for fragment in fragments]
        last, first = (word_terms([each[end] for each in own]) for end in (-1, 0))
        together = self.bigrams.frequency(pair_terms(last[:, None], first[None, :]))
        apart = self.bigrams.frequency(last)[:, None] + self.bigrams.frequency(first)[None, :]
        matrix = np.where(together > 0, 2 * together / np.maximum(apart, 1), _NEVER_SEEN)
        np.fill_diagonal(matrix, _SAME_FRAGMENT)
        return matrix

    def save(self, folder: Path) -> None:
        folders.save(folder, links=self.links, link_starts=self.link_starts)
        self.bigrams.save(folder)

    @classmethod
    def load(cls, folder: Path, index: Index) -> Self:
        links, link_starts = folders.load(folder, "links"), folders.load(folder, "link_starts")
        return cls(index, links, link_starts, Postings.load(folder))
