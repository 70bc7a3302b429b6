"""Derivations as Moses prints them."""

from collections.abc import Sequence
from dataclasses import dataclass

from translation.engine.decoder.features import Feature, Kind, by_feature
from translation.engine.decoder.results import Phrase, Results
from translation.engine.kernels.arrays import Floats
from translation.moses.ini import FeatureLine


@dataclass(frozen=True)
class Style:
    mark_unknown: bool = False
    segmentation: bool = False
    score: bool = False


def surface(phrases: Sequence[Phrase], style: Style) -> str:
    """The words, each followed by a space."""
    parts = []
    for phrase in phrases:
        mark = "UNK" if style.mark_unknown and phrase.table is None else ""
        parts += [f"{mark}{word} " for word in phrase.words]
        if style.segmentation and phrase.words:
            parts.append(f"|{phrase.start}-{phrase.end - 1}| ")
    return "".join(parts)


def best_line(results: Results, style: Style) -> str:
    return (f"{results.score():g} " if style.score else "") + surface(results.phrases(), style)


def listed_values(features: Sequence[Feature], values: Floats) -> dict[str, tuple[float, ...]]:
    """Name the values of the features that Moses lists, which are those that it can tune."""
    pairs = zip(features, by_feature(features, values), strict=True)
    return {feature.name: own for feature, own in pairs if feature.kind != Kind.UNKNOWN_PENALTY}


def breakdown(listed: dict[str, tuple[float, ...]]) -> str:
    return "".join(f" {name}={_numbers(values)}" for name, values in listed.items())


def nbest_lines(number: int, results: Results, features: Sequence[Feature], style: Style) -> str:
    return "".join(
        f"{number} ||| {surface(results.phrases(rank), style)} |||"
        f"{breakdown(listed_values(features, values))} ||| {results.score(rank):g}\n"
        for rank, values in enumerate(results.values())
    )


def weight_lines(features: Sequence[FeatureLine]) -> str:
    return "".join(
        f"{feature.name} UNTUNEABLE\n"
        if feature.kind == Kind.UNKNOWN_PENALTY
        else f"{feature.name}={_numbers(feature.weights)}\n"
        for feature in features
    )


def _numbers(values: Sequence[float]) -> str:
    return "".join(f" {value:g}" for value in values)
