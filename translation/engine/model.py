"""Opens a model folder for decoding. Its arrays are mapped, not read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from translation.engine.corpus import Bitext, Text
from translation.engine.decoder.decoder import Decoder, Search
from translation.engine.decoder.features import Feature, Kind
from translation.engine.decoder.results import unknown_positions
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.memory.hybrid import Hybrid
from translation.engine.output import Output
from translation.engine.parallel import BATCH_LINES, Batch, cores, map_lines
from translation.engine.phrases.table import PAIR, PhraseTable
from translation.engine.storage.manifest import FeatureEntry, require_decoder
from translation.engine.text.pipeline import Decoded, Pipeline

Stages = list[list[Feature]]  # a translating stage, and perhaps a post-editing one


def open_model(folder: Path) -> Stages:
    return [open_features(folder, entries) for entries in require_decoder(folder).stages]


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


class Cascade:
    """The decoders of a model's stages, each translating the output of the one before."""

    def __init__(self, stages: Stages, search: Search | None = None) -> None:
        self.decoders = [Decoder(features, search) for features in stages]

    def decode(self, tokens: Sequence[str]) -> Decoded:
        words, untranslated = list(tokens), set(tokens)
        for decoder in self.decoders:
            phrases = decoder.decode(words).phrases()
            words = [word for phrase in phrases for word in phrase.words]
            unknown = [i for i in unknown_positions(phrases) if words[i] in untranslated]
            untranslated = {words[i] for i in unknown}
        return Decoded(words, unknown)


class LocalTranslator:
    """Translates ordinary text in this process, without the decoder service."""

    batch_lines, forks = BATCH_LINES, True

    def __init__(self, folder: Path) -> None:
        self._cascade, self._pipeline = Cascade(open_model(folder)), Pipeline.of_model(folder)
        self.hybrid = Hybrid(folder)

    def translate(self, text: str) -> Output:
        return self.hybrid.translate(text, self.draft)

    def draft(self, text: str) -> Output:
        """Translate by the decoder alone, without the memory or post-editing."""
        return self._pipeline.translate(text, self._cascade.decode)

    def lines(self, batches: Iterable[Batch], hybrid: bool) -> Iterator[list[str]]:
        """Translate batches of lines on every core."""
        translate = self.translate if hybrid else self.draft
        translate(".")  # loads the kernels once, before any worker is forked
        return map_lines(lambda _, line: translate(line).text, batches, cores())


def warm_up(cascade: Cascade | None = None) -> None:
    """Compile or load the decoder's kernels, on a one-word model if none is given."""
    if cascade is None:
        text = Text.of([["."]])
        bitext = Bitext(text, text, np.zeros((0, 2), np.int32))
        table = PhraseTable.of(bitext, np.zeros(1, PAIR), np.zeros((1, 1)), np.zeros((1, 6)))
        lm = LanguageModel.of(estimate(text, 2))
        features = [
            Feature(Kind.TABLE, "", (1,), table),
            Feature(Kind.LANGUAGE_MODEL, "", (1,), lm),
        ]
        cascade = Cascade([features])
    cascade.decoders[0].decode(["."]).values()
