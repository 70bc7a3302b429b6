"""A baseline model, opened to be adapted."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from translation.engine.alignment.lexicon import Lexicon
from translation.engine.corpus import Text
from translation.engine.decoder.features import Feature, Kind
from translation.engine.lazy import lazy
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.classes import induce
from translation.engine.lm.kneser_ney import estimate
from translation.engine.model import Cascade, open_features
from translation.engine.phrases.table import PhraseTable
from translation.engine.phrases.writing import TARGET_TOTALS
from translation.engine.storage import folders
from translation.engine.storage.manifest import BASELINE, read_manifest
from translation.engine.text.casing import Casing
from translation.engine.text.sides import load_morphologies, sides_of


class Baseline:
    def __init__(self, model: Path) -> None:
        """Open the baseline inside `model`, which may itself be adapted."""
        self.folder = model / BASELINE
        self.manifest = read_manifest(self.folder)
        self.settings = self.manifest.settings
        self.features = open_features(model, self.manifest.stages[0])
        self.table = next(f.part for f in self.features if isinstance(f.part, PhraseTable))
        self.lm = next(f.part for f in self.features if isinstance(f.part, LanguageModel))
        self.lexicon = Lexicon.load(self.folder / "table")
        self.target_totals = folders.load(self.folder / "table", TARGET_TOTALS)
        self.morphologies = load_morphologies(self.folder)
        self.sides = sides_of(self.manifest.langs, self.settings, self.morphologies)
        self.text = Text.load(self.folder / "text")  # every target sentence, cleaned or not
        self._cascade = Cascade([self.features])
        self._translate = lru_cache(20_000)(lambda tokens: self._cascade.decode(tokens).tokens)

    def feature(self, kind: Kind) -> Feature:
        return next(feature for feature in self.features if feature.kind == kind)

    def translate(self, tokens: Sequence[str]) -> list[str]:
        return self._translate(tuple(tokens))

    def language_model(self, text: Text) -> LanguageModel:
        return LanguageModel.of(estimate(text.select(text.lengths > 0), self.settings.lm_order))

    @cached_property
    def casing(self) -> Casing:
        return Casing.load(self.folder)

    @cached_property
    def lm_text(self) -> Text:
        return self.text.select(folders.load(self.folder / "text", "in_lm"))

    @lazy
    def classes(self) -> dict[str, str]:
        return induce(self.lm_text)

    @cached_property
    def uncleaned_lm(self) -> LanguageModel:
        return self.language_model(self.text)

    @cached_property
    def short_sentence_lm(self) -> LanguageModel:
        return self.language_model(self.table.bitext.target)
