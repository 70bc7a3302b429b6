"""Opens a model folder for decoding. Its arrays are mapped, not read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from translation.engine.corpus import Bitext, Text
from translation.engine.decoder.decoder import Decoder, Search
from translation.engine.decoder.features import Feature, Kind
from translation.engine.decoder.results import unknown_positions
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.manifest import FeatureEntry, read_manifest
from translation.engine.phrases.table import PAIR, PhraseTable
from translation.engine.text.pipeline import Decoded, Output, Pipeline


class Model(NamedTuple):
    features: list[Feature]
    search: Search


def open_model(folder: Path) -> Model:
    return Model(open_features(folder, read_manifest(folder).features), Search())


def open_features(folder: Path, entries: Sequence[FeatureEntry]) -> list[Feature]:
    features = []
    for entry in entries:
        part: PhraseTable | LanguageModel | None = None
        if entry.kind == Kind.TABLE:
            part = PhraseTable.load(folder / entry.folder)
        elif entry.kind == Kind.LANGUAGE_MODEL:
            part = LanguageModel.load(folder / entry.folder)
        features.append(Feature(Kind(entry.kind), entry.name, tuple(entry.weights), part))
    return features


class LocalTranslator:
    """Ordinary text to ordinary text, with no service between."""

    def __init__(self, folder: Path) -> None:
        self._pipeline, self._decoder = Pipeline.of_model(folder), Decoder(*open_model(folder))

    def translate(self, text: str) -> Output:
        return self._pipeline.translate(text, self._decode)

    def _decode(self, tokens: Sequence[str]) -> Decoded:
        phrases = self._decoder.decode(tokens).phrases()
        words = [word for phrase in phrases for word in phrase.words]
        return Decoded(words, unknown_positions(phrases))


def warm_up(decoder: Decoder | None = None) -> None:
    """Compile or load the decoder's kernels, on a one-word model if none is given."""
    if decoder is None:
        text = Text.of([["."]])
        bitext = Bitext(text, text, np.zeros((0, 2), np.int32))
        table = PhraseTable.of(bitext, np.zeros(1, PAIR), np.zeros((1, 1)), np.zeros((1, 6)))
        lm = LanguageModel.of(estimate(text, 2))
        decoder = Decoder(
            [Feature(Kind.TABLE, "", (1,), table), Feature(Kind.LANGUAGE_MODEL, "", (1,), lm)]
        )
    decoder.decode(["."]).values()
