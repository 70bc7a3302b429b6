"""Turns text into a pretrained model's token ids and back, without loading transformers."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from translation.engine.examples import alphanumerics
from translation.engine.storage.json_files import read_json, write_json
from translation.engine.storage.manifest import BASELINE

SPACE, UNKNOWN = "▁", "\ufffd"
_FILE_NAME = "subwords.json"
Split = Callable[[str], list[str]]


class Side(NamedTuple):
    file: str  # of SentencePiece or of the tokenizers library, within the baseline's folder
    pieces: list[str]  # by id; empty for a control token, which no text may produce
    before: list[int]  # the ids that open every sequence, such as a language's token
    after: list[int]
    unknown: int


class Subwords:
    """The vocabulary of one side of a model."""

    def __init__(self, side: Side, split: Split) -> None:
        self.side, self._split = side, split
        self._ids = {piece: number for number, piece in enumerate(side.pieces) if piece}
        self.written = np.array([bool(piece) for piece in side.pieces])
        self._spelt: dict[str, bool] = {}

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, Self]:
        source, target = _sides(folder)
        splitters = {file: _splitter(folder / file) for file in {source.file, target.file}}
        return cls(source, splitters[source.file]), cls(target, splitters[target.file])

    def encode(self, text: str) -> list[int]:
        ids = (self._ids.get(piece, self.side.unknown) for piece in self._split(text))
        return [*self.side.before, *ids, *self.side.after]

    def length(self, text: str) -> int:
        return len(self._split(text))

    def decode(self, ids: Sequence[int]) -> str:
        """Join the pieces, with UNKNOWN where the model meant letters that it does not have."""
        pieces = (UNKNOWN if i == self.side.unknown else self.side.pieces[i] for i in ids)
        return " ".join("".join(pieces).replace(SPACE, " ").split())

    def spells(self, letter: str) -> bool:
        """Say whether a character survives encoding. A symbol must come back as it was, as m²."""
        if (spelt := self._spelt.get(letter)) is None:
            back = self.decode(self.encode(letter)[len(self.side.before) : -len(self.side.after)])
            changed = back != letter and unicodedata.category(letter) in {"No", "So", "Sk"}
            spelt = self._spelt[letter] = UNKNOWN not in back and not changed
        return spelt


class KnownWords:
    """Stands in for the text that a pretrained model learned from, of which only words are left."""

    def __init__(self, model: Path) -> None:
        self._folder = model / BASELINE

    @cached_property
    def target_words(self) -> frozenset[str]:
        return frozenset(
            alphanumerics(own) for own in _sides(self._folder)[1].pieces if SPACE in own
        )

    def has(self, source: str, targets: Sequence[str]) -> bool:
        return False


def _sides(folder: Path) -> list[Side]:
    return read_json(folder / _FILE_NAME, lambda own: [Side(*each) for each in own])


def save(source: Side, target: Side, folder: Path) -> None:
    write_json(folder / _FILE_NAME, [source, target])


def _splitter(file: Path) -> Split:
    if file.suffix == ".json":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # as the text that they are
        return lambda text: list(tokenizer.encode(text, add_special_tokens=False).tokens)
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_file=str(file))
    return lambda text: list(processor.encode(text, out_type=str))
