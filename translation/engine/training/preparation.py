"""Tokenises a baseline's sentence pairs, and saves the casing and morphs learnt from them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from translation.engine.corpus import Text
from translation.engine.morphs.learning import learn_morphology, with_names, word_counts
from translation.engine.settings import Settings
from translation.engine.text.casing_statistics import learn_casing
from translation.engine.text.sides import Morphologies, save_morphologies, sides_of
from translation.errors import InputError

# Morphs pay when the source language inflects or compounds much more than the target language does,
# and there are enough words to learn them from.
_RICHER, _ENOUGH_TYPES = 1.3, 10_000
_SAMPLE = 50_000  # pairs to decide by


def prepare(
    pairs: Sequence[tuple[str, str]],
    langs: tuple[str, str],
    settings: Settings,
    folder: Path,
    progress: Callable[[str], None],
) -> tuple[Settings, Text, Text]:
    """Return the settings, with the units that were chosen, and the source and target text."""
    progress(f"Tokenising {len(pairs):,} sentence pairs")
    if settings.tokenized and settings.units not in {"auto", "words"}:
        raise InputError("Tokenised text is taken as it is, so it cannot be split into morphs.")
    if settings.units == "auto":
        settings = replace(settings, units=_choose_units(pairs, langs, settings))
    source, target = _written(pairs, langs, settings)
    learn_casing(target).save(folder)

    morphologies: Morphologies = None, None
    if settings.units != "words":
        progress("Learning morphs")
        morphologies = (
            with_names(learn_morphology(source, settings.categories), source, target),
            learn_morphology(target, settings.categories)
            if settings.units == "morphs-both"
            else None,
        )
    save_morphologies(folder, morphologies)
    source_side, target_side = sides_of(langs, settings, morphologies)
    if source_side.segmenter:
        source = Text.of(map(source_side.segmenter.truecase, source))
    return settings, source.rewrite(source_side.units), target.rewrite(target_side.units)


def _written(
    pairs: Sequence[tuple[str, str]], langs: tuple[str, str], settings: Settings
) -> list[Text]:
    sides = sides_of(langs, settings)
    return [Text.of(side.written(pair[i]) for pair in pairs) for i, side in enumerate(sides)]


def _choose_units(
    pairs: Sequence[tuple[str, str]], langs: tuple[str, str], settings: Settings
) -> str:
    if settings.tokenized:
        return "words"
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    source, target = (len(word_counts(text)) for text in _written(sample, langs, settings))
    return "morphs" if source >= max(_ENOUGH_TYPES, _RICHER * target) else "words"
