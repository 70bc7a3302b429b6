"""How each language's text becomes the tokens of a model."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path

from translation.engine.morphs.names import Example
from translation.engine.morphs.segmenter import Morphology, Segmenter
from translation.engine.settings import Settings
from translation.engine.storage.json_files import read_json, write_json
from translation.engine.text.casing import fold
from translation.engine.text.escaping import escape, escape_reserved, tokens_of
from translation.engine.text.normalise import normalise
from translation.engine.text.tokeniser import Tokeniser

# Begins a source suffix, and a target morph that joins the one before. Escaping leaves no other
# token with an ampersand before a plus.
BOUND = "&+"


class Side:
    def __init__(self, lang: str, settings: Settings, segmenter: Segmenter | None = None) -> None:
        split_hyphens = settings.units != "words"
        self._tokeniser = None if settings.tokenized else Tokeniser(lang, split_hyphens)
        self.segmenter = segmenter

    def written(self, text: str) -> list[str]:
        """The words and punctuation marks, as they are written."""
        return self._tokeniser(normalise(text)) if self._tokeniser else tokens_of(text)

    def words(self, text: str) -> list[str]:
        """Split text into the words that `units` takes."""
        return self.written(text)

    def units(self, word: str) -> list[str]:
        """What the model sees of a word."""
        if self.segmenter is None:
            return [escape(fold(word)) if self._tokeniser else escape_reserved(word)]
        pieces = self.segmenter.split(word)
        return [BOUND * (i > 0) + escape(piece.folded) for i, piece in enumerate(pieces)]

    def tokens(self, text: str) -> list[str]:
        return [unit for word in self.words(text) for unit in self.units(word)]


class SourceSide(Side):
    """The source side, which marks only suffixes, so a stem is one token in any compound."""

    def with_names(self, in_domain: Sequence[Example]) -> "SourceSide":
        other = copy(self)
        other.segmenter = self.segmenter and self.segmenter.with_names(in_domain)
        return other

    def words(self, text: str) -> list[str]:
        return self.segmenter.truecase(self.written(text)) if self.segmenter else self.written(text)

    def units(self, word: str) -> list[str]:
        return [unit for unit, _ in self.spelt_units(word)]

    def spelt_units(self, word: str) -> list[tuple[str, str]]:
        """Each unit, with how to write it if it is copied into the translation."""
        if self.segmenter is None:
            return [(super().units(word)[0], word)]
        pieces = self.segmenter.analyse(word)
        return [(BOUND * piece.is_suffix + escape(piece.folded), piece.written) for piece in pieces]


Morphologies = tuple[Morphology | None, Morphology | None]  # of source and target


def sides_of(
    langs: tuple[str, str],
    settings: Settings,
    morphologies: Morphologies = (None, None),
) -> tuple[SourceSide, Side]:
    source, target = morphologies
    return (
        SourceSide(langs[0], settings, Segmenter(source) if source else None),
        Side(langs[1], settings, Segmenter(target) if target else None),
    )


def save_morphologies(folder: Path, morphologies: Morphologies) -> None:
    write_json(folder / "morphs.json", [vars(own) if own else None for own in morphologies])


def load_morphologies(folder: Path) -> Morphologies:
    source, target = read_json(
        folder / "morphs.json", lambda both: [Morphology(**own) if own else None for own in both]
    )
    return source, target
