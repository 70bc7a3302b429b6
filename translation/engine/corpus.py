"""Tokenised text as arrays of word ids, and two such texts with the links between them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from translation.engine.kernels.arrays import (
    Flags,
    Floats,
    Ints,
    Keys,
    offsets,
    ranges,
    spellings,
    sums,
)
from translation.engine.kernels.hashing import word_keys
from translation.engine.storage import folders


@dataclass(frozen=True)
class Vocabulary:
    """Words by id. The arrays can be mapped from disk, so opening one builds no strings."""

    letters: Ints  # UTF-8, each word followed by a space
    starts: Ints
    keys: Keys

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        letters = np.frombuffer(bytearray(" ".join([*words, ""]).encode()), np.uint8)
        starts = np.concatenate(([0], np.flatnonzero(letters == ord(" ")) + 1))
        return cls(letters, starts, word_keys(words))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, word: int) -> str:
        return self.letters[self.starts[word] : self.starts[word + 1] - 1].tobytes().decode()

    @cached_property
    def spellings(self) -> list[str]:
        return spellings(self.letters)

    def joined(self, other: "Vocabulary") -> tuple["Vocabulary", Ints]:
        """These words with their ids and then the other's new ones, and the other's ids in that."""
        ids = {word: i for i, word in enumerate(self.spellings)}
        mapped = [ids.setdefault(word, len(ids)) for word in other.spellings]
        return Vocabulary.of(list(ids)), np.array(mapped, np.int32)

    def save(self, folder: Path) -> None:
        folders.save(folder, letters=self.letters, word_starts=self.starts, word_keys=self.keys)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            *(folders.load(folder, name) for name in ("letters", "word_starts", "word_keys"))
        )


@dataclass(frozen=True)
class Text:
    """Sentences laid end to end: sentence i is words[starts[i]:starts[i + 1]]."""

    vocabulary: Vocabulary
    words: Ints
    starts: Ints

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> Self:
        builder = TextBuilder()
        for tokens in sentences:
            builder.add(tokens)
        return cls(*builder.finish())

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[str]]:
        spell = self.vocabulary.spellings.__getitem__
        for start, end in pairwise(self.starts.tolist()):
            yield list(map(spell, self.words[start:end].tolist()))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def sentence_numbers(self) -> Ints:
        """The number of the sentence that each word is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def per_sentence(self, values: Floats | Flags) -> Floats:
        """Sum a value of each word over each sentence."""
        return sums(self.sentence_numbers, values, len(self))

    @property
    def frequencies(self) -> Ints:
        return np.bincount(self.words, minlength=len(self.vocabulary))

    def select(self, chosen: Flags) -> "Text":
        words = self.words[np.repeat(chosen, self.lengths)]
        return Text(self.vocabulary, words, offsets(self.lengths[chosen]))

    def rewrite(self, rule: Callable[[str], Iterable[str]]) -> "Text":
        """Replace each word by the tokens that `rule` gives it. The rule runs once per type."""
        pieces = Text.of(map(rule, self.vocabulary.spellings))
        sizes = pieces.lengths[self.words]
        words = pieces.words[ranges(pieces.starts[self.words], sizes)]
        return Text(pieces.vocabulary, words, offsets(sizes)[self.starts])

    def followed_by(self, other: "Text") -> "Text":
        """Both texts in one vocabulary, in which this text's words keep their ids."""
        vocabulary, ids = self.vocabulary.joined(other.vocabulary)
        return Text(
            vocabulary,
            np.concatenate((self.words, ids[other.words])),
            np.concatenate((self.starts, other.starts[1:] + self.starts[-1])),
        )

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        folders.save(folder, words=self.words, sentence_starts=self.starts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        words, starts = folders.load(folder, "words"), folders.load(folder, "sentence_starts")
        return cls(Vocabulary.load(folder), words, starts)


class TextBuilder:
    """Collects a text one sentence at a time."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._words = array("i")
        self._starts = array("q", [0])

    def add(self, tokens: Iterable[str]) -> None:
        self._words.extend(map(self._ids.__getitem__, tokens))
        self._starts.append(len(self._words))

    def finish(self) -> tuple[Vocabulary, Ints, Ints]:
        words, starts = np.array(self._words, np.int32), np.array(self._starts, np.int64)
        return Vocabulary.of(list(self._ids)), words, starts


class Bitext(NamedTuple):
    """A word-aligned parallel corpus."""

    source: Text
    target: Text
    links: Ints  # rows of (position in source.words, position in target.words), sorted

    def followed_by(self, other: "Bitext") -> "Bitext":
        shift = np.array([len(self.source.words), len(self.target.words)], np.int32)
        return Bitext(
            self.source.followed_by(other.source),
            self.target.followed_by(other.target),
            np.concatenate((self.links, other.links + shift)),
        )

    def save(self, folder: Path) -> None:
        self.source.save(folder / "source")
        self.target.save(folder / "target")
        folders.save(folder, links=self.links)

    @classmethod
    def load(cls, folder: Path) -> Self:
        source, target = Text.load(folder / "source"), Text.load(folder / "target")
        return cls(source, target, folders.load(folder, "links"))
