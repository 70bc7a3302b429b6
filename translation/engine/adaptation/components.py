"""Tokenises in-domain text, and builds the tables and language models that recipes combine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from translation.engine.adaptation import factors, tables
from translation.engine.adaptation.baseline import Baseline
from translation.engine.adaptation.moore_lewis import most_like
from translation.engine.adaptation.pair_filter import plausible, untranslated
from translation.engine.alignment.aligner import align
from translation.engine.alignment.sampler import MAX_LENGTH
from translation.engine.alignment.whole_words import link_leading_morphs
from translation.engine.corpus import Bitext, Text
from translation.engine.examples import Example
from translation.engine.kernels.arrays import Flags, Floats, offsets
from translation.engine.lazy import lazy
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.interpolation import fit_share, interpolate
from translation.engine.morphs import names
from translation.engine.morphs.learning import name_examples
from translation.engine.phrases.table import PhraseTable
from translation.engine.text.casing import Casing, fold
from translation.engine.text.casing_statistics import learn_casing
from translation.engine.text.pipeline import Pipeline
from translation.engine.text.sides import SourceSide
from translation.engine.training.cleaning import trainable

_LM_WEIGHT = 0.3  # language models count every sentence alike, so lighter examples stay out


def usable_examples(baseline: Baseline, examples: Sequence[Example]) -> list[Example]:
    """Leave out what has no weight, is empty, lopsided or very long, or is no translation."""
    source_side, target_side = baseline.sides
    written = _written(baseline, examples)
    source = Text.of(source_side.words(e.source) for e in examples).rewrite(source_side.units)
    target = written[1].rewrite(target_side.units)
    usable = trainable(source, target, baseline.settings.max_length)
    usable &= np.array([example.weight > 0 for example in examples], bool)
    usable &= ~untranslated(*(text.rewrite(lambda word: [fold(word)]) for text in written))
    usable[usable] = plausible(source.select(usable), target.select(usable), baseline.lexicon)
    return list(compress(examples, usable))


def _written(baseline: Baseline, examples: Sequence[Example]) -> tuple[Text, Text]:
    source_side, target_side = baseline.sides
    return (
        Text.of(source_side.written(example.source) for example in examples),
        Text.of(target_side.written(example.target) for example in examples),
    )


@dataclass(frozen=True)
class AdaptationData:
    baseline: Baseline
    examples: Sequence[Example]  # usable ones
    source_text: Sequence[str] = ()  # untranslated sentences, for self-training
    target_text: Sequence[str] = ()  # more text for the language model
    tagged_text: Sequence[str] = ()  # in the target language, for the class model

    def keeping(self, chosen: Flags) -> "AdaptationData":
        return replace(self, examples=list(compress(self.examples, chosen)))

    @lazy
    def _written(self) -> tuple[Text, Text]:
        return _written(self.baseline, self.examples)

    @lazy
    def names(self) -> list[names.Example]:
        return name_examples(*self._written) if self.baseline.morphologies[0] else []

    @lazy
    def source_side(self) -> SourceSide:
        return self.baseline.sides[0].with_names(self.names)

    @lazy
    def _source_words(self) -> Text:
        return Text.of(self.source_side.words(example.source) for example in self.examples)

    @lazy
    def _source_units(self) -> dict[str, list[str]]:
        return {w: self.source_side.units(w) for w in self._source_words.vocabulary.spellings}

    @lazy
    def source(self) -> Text:
        return self._source_words.rewrite(self._source_units.__getitem__)

    @lazy
    def target(self) -> Text:
        return self._written[1].rewrite(self.baseline.sides[1].units)

    @lazy
    def weights(self) -> Floats:
        return np.array([example.weight for example in self.examples], float)

    @lazy
    def _written_prose(self) -> Text:
        extra = Text.of(map(self.baseline.sides[1].written, self.target_text))
        return self._written[1].select(self.weights >= _LM_WEIGHT).followed_by(extra)

    @lazy
    def prose(self) -> Text:
        """All the in-domain text of the target language."""
        return self._written_prose.rewrite(self.baseline.sides[1].units)

    @lazy
    def casing(self) -> Casing:
        return learn_casing(self._written_prose)

    @lazy
    def pipeline(self) -> Pipeline:
        manifest, casing = self.baseline.manifest, self.baseline.casing.updated(self.casing)
        return Pipeline(manifest.langs, manifest.settings, self.source_side, casing)

    def aligned(self, source: Text, target: Text, guided: bool) -> tuple[Bitext, Flags]:
        """Align the pairs that are fit for it. Return them, and a flag for each pair given."""
        fit = trainable(source, target, MAX_LENGTH)
        guide = self.baseline.lexicon if guided else None
        return align(source.select(fit), target.select(fit), guide=guide), fit

    @lazy
    def guided(self) -> tuple[Bitext, Floats]:
        """The aligned pairs and their weights. The baseline's links are the aligner's prior."""
        bitext, fit = self.aligned(self.source, self.target, guided=True)
        sizes = np.array([len(units) for units in self._source_units.values()], np.int64)
        starts_word = np.zeros(len(bitext.source.words), bool)
        starts_word[offsets(sizes[self._source_words.select(fit).words])[:-1]] = True
        return link_leading_morphs(bitext, starts_word), self.weights[fit]

    @lazy
    def lm(self) -> LanguageModel:
        return self.baseline.language_model(self.prose)

    @lazy
    def joint_lm(self) -> LanguageModel:
        return self.baseline.language_model(self.baseline.lm_text.followed_by(self.prose))

    @lazy
    def selected_lm(self) -> LanguageModel:
        similar = most_like(self.prose, self.baseline.lm_text)
        return self.baseline.language_model(similar.followed_by(self.prose))

    @lazy
    def interpolated_lm(self) -> LanguageModel:
        """A mixture of both language models, fitted on the last tenth of the in-domain text."""
        held_out = np.arange(len(self.prose)) >= 0.9 * len(self.prose)
        share = 0.01
        if held_out.any():
            rest = self.baseline.language_model(self.prose.select(~held_out))
            share = fit_share(self.baseline.lm, rest, self.prose.select(held_out))
        return LanguageModel.of(interpolate(self.baseline.lm.ngrams, self.lm.ngrams, share))

    @lazy
    def class_lm(self) -> LanguageModel:
        """A model of the in-domain text's word classes: the user's tags, or else induced ones."""
        if not self.tagged_text:
            return factors.class_model(self.prose, self.baseline.classes)
        text, tags = factors.read_tags(self.tagged_text, self.baseline.sides[1])
        return factors.class_model(self.prose.followed_by(text), tags)

    @lazy
    def overlay_table(self) -> PhraseTable:
        return tables.overlay_table(self.baseline, *self.guided)

    @lazy
    def concatenated_table(self) -> PhraseTable:
        return tables.concatenated_table(self.baseline, *self.guided)

    @lazy
    def guided_table(self) -> PhraseTable:
        return tables.separate_table(self.baseline, *self.guided, alone=False)

    @lazy
    def unguided_table(self) -> PhraseTable:
        bitext, fit = self.aligned(self.source, self.target, guided=False)
        return tables.separate_table(self.baseline, bitext, self.weights[fit], alone=False)

    @lazy
    def post_editing_table(self) -> PhraseTable:
        drafts = Text.of(map(self.baseline.translate, self.source))
        bitext, fit = self.aligned(drafts, self.target, guided=False)
        return tables.separate_table(self.baseline, bitext, self.weights[fit], alone=True)
