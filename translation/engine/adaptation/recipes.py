"""Defines each recipe as a function from AdaptationData to the stages of a model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from translation.engine.adaptation.components import AdaptationData
from translation.engine.adaptation.self_training import self_trained_table
from translation.engine.decoder.features import Feature, Kind
from translation.engine.lm.automaton import LanguageModel
from translation.engine.model import Stages
from translation.engine.phrases.table import PhraseTable

Recipe = Callable[[AdaptationData], Stages]
_Parts = list[tuple[LanguageModel | PhraseTable, float]]  # with shares of the baseline's weights

# Before tuning, with this many words in-domain language models get half of their full share.
_HALF_TRUST_WORDS = 1500
_WORD_BONUS = 0.2
_CLASS_WEIGHT, _CLASS_BONUS = 0.12, 0.25
_OVERLAY_WEIGHTS = 0.8, 0.3  # of the overlay table's two extra scores


def _stage(data: AdaptationData, lms: _Parts, tables: _Parts) -> list[Feature]:
    """Copy the baseline's features, with these language models and tables in place of its own."""
    features = []
    for feature in data.baseline.features:
        if feature.part is None:
            features.append(feature)
            continue
        for number, (part, share) in enumerate(tables if feature.kind == Kind.TABLE else lms):
            weights = tuple(share * weight for weight in feature.weights)
            if isinstance(part, PhraseTable) and part.scores.shape[1] > len(weights):
                weights += _OVERLAY_WEIGHTS
            features.append(Feature(feature.kind, f"{feature.name[:-1]}{number}", weights, part))
    return features


def _single(data: AdaptationData, lm: LanguageModel, table: PhraseTable | None = None) -> Stages:
    return [_stage(data, [(lm, 1)], [(table or data.baseline.table, 1)])]


def _two_tables(data: AdaptationData, lm: LanguageModel, table: PhraseTable) -> Stages:
    return [_stage(data, [(lm, 1)], [(data.baseline.table, 0.75), (table, 0.25)])]


def _post_editing(data: AdaptationData, lm: LanguageModel) -> Stages:
    return [data.baseline.features, *_single(data, lm, data.post_editing_table)]


def _cautious(data: AdaptationData) -> Stages:
    baseline, words = data.baseline, len(data.prose.words)
    trust = words / (words + _HALF_TRUST_WORDS)
    lms: _Parts = [(baseline.lm, 1 - 0.6 * trust)]
    tables: _Parts = [(baseline.table, 1)]
    with ThreadPoolExecutor(1) as pool:  # a volunteer may be waiting for this
        overlay = pool.submit(lambda: data.overlay_table) if data.examples else None
        if words:
            lms += [(data.lm, 0.3 * trust), (data.selected_lm, 0.3 * trust)]
        if overlay:
            tables.append((overlay.result(), 1))
    return [_longer(_stage(data, lms, tables), _WORD_BONUS * trust)]


def _longer(features: list[Feature], bonus: float) -> list[Feature]:
    """Add a bonus for each word, since a further language model would shorten the output."""
    return [
        replace(f, weights=(f.weights[0] - bonus,)) if f.kind == Kind.WORD_PENALTY else f
        for f in features
    ]


def _factored(data: AdaptationData) -> Stages:
    (features,) = _cautious(data)
    classes = Feature(Kind.LANGUAGE_MODEL, "ClassLM0", (_CLASS_WEIGHT,), data.class_lm)
    return [[*_longer(features, _CLASS_BONUS), classes]]


def _self_training(data: AdaptationData) -> Stages:
    (features,) = _cautious(data)
    table = self_trained_table(data, features)
    if table is None:
        return [features]
    first = data.baseline.feature(Kind.TABLE)
    number = sum(feature.kind == Kind.TABLE for feature in features)
    # Probabilities from so little text are high, so they count for more against a pair.
    weights = tuple((2 * np.array(first.weights)).tolist())
    return [
        [*features, replace(first, name=f"TranslationModel{number}", weights=weights, part=table)]
    ]


BUILDERS: dict[str, Recipe] = {
    "auto": _cautious,
    "cautious": _cautious,
    "factored": _factored,
    "self-training": _self_training,
    "atlas": lambda m: _single(m, m.interpolated_lm, m.concatenated_table),
    "B1": lambda m: _single(m, m.baseline.uncleaned_lm),
    "B2": lambda m: _single(m, m.baseline.lm),
    "B3": lambda m: _single(m, m.baseline.short_sentence_lm),
    "L1": lambda m: _single(m, m.joint_lm),
    "L2": lambda m: [_stage(m, [(m.baseline.lm, 0.4), (m.lm, 0.6)], [(m.baseline.table, 1)])],
    "L3": lambda m: _single(m, m.lm),
    "C1": lambda m: _single(m, m.baseline.lm, m.concatenated_table),
    "C2": lambda m: _single(m, m.joint_lm, m.concatenated_table),
    "I1": lambda m: _two_tables(m, m.baseline.lm, m.unguided_table),
    "I2": lambda m: _two_tables(m, m.joint_lm, m.unguided_table),
    "I3": lambda m: _two_tables(m, m.baseline.lm, m.guided_table),
    "I4": lambda m: _two_tables(m, m.joint_lm, m.guided_table),
    "P1": lambda m: _post_editing(m, m.baseline.lm),
    "P2": lambda m: _post_editing(m, m.joint_lm),
}
TUNED = frozenset({"auto", "factored", "self-training"})
# These can make something of monolingual text alone.
NEEDING_NO_PAIRS = frozenset({"auto", "cautious", "self-training", "L1", "L2", "L3"})
# The baselines learn nothing from in-domain text, not even its names or quotation marks.
LEARNING_NOTHING = frozenset({"B1", "B2", "B3"})


def data_for(recipe: str, data: AdaptationData) -> AdaptationData:
    return AdaptationData(data.baseline, []) if recipe in LEARNING_NOTHING else data
