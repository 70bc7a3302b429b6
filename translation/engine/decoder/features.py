"""The parts of a log-linear model, each with its name and weights, as in a moses.ini."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from translation.engine.kernels.arrays import Floats
from translation.engine.lm.automaton import LanguageModel
from translation.engine.phrases.table import PhraseTable


class Kind(StrEnum):
    """Named as in moses.ini."""

    REORDERING = "LexicalReordering"
    DISTORTION = "Distortion"
    LANGUAGE_MODEL = "KENLM"
    UNKNOWN_PENALTY = "UnknownWordPenalty"
    WORD_PENALTY = "WordPenalty"
    PHRASE_PENALTY = "PhrasePenalty"
    TABLE = "PhraseDictionaryMemory"


@dataclass(frozen=True)
class Feature:
    kind: Kind
    name: str
    weights: tuple[float, ...]
    part: PhraseTable | LanguageModel | None = None
    limit: int = 20  # how many of a table's translations of one phrase are tried; 0 for all


def weight_vector(features: Sequence[Feature]) -> Floats:
    return np.array([weight for feature in features for weight in feature.weights])


def by_feature(features: Sequence[Feature], vector: Floats) -> list[tuple[float, ...]]:
    """Split a vector of weights or values among the features."""
    values = iter(vector.tolist())
    return [tuple(next(values) for _ in feature.weights) for feature in features]


def with_weights(features: Sequence[Feature], vector: Floats) -> list[Feature]:
    return [
        replace(feature, weights=weights)
        for feature, weights in zip(features, by_feature(features, vector), strict=True)
    ]
