"""Sentence pairs in, a baseline model folder out."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np

from translation.engine import storage
from translation.engine.alignment.aligner import align
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.alignment.pharaoh import with_links
from translation.engine.arrays import Flags
from translation.engine.corpus import Bitext, Text
from translation.engine.decoder.features import Kind
from translation.engine.errors import InputError
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.manifest import BASELINE, FeatureEntry, Manifest
from translation.engine.phrases.extraction import Extractor
from translation.engine.phrases.scoring import Scorer, write_table
from translation.engine.text.casing_statistics import learn_casing
from translation.engine.text.pipeline import Side

Progress = Callable[[str], None]
_MAX_LENGTH_RATIO = 9


@dataclass(frozen=True)
class Settings:
    tokenized: bool = False
    smooth: bool = True
    lm_order: int = 4
    max_length: int = 100
    chains: int = 3


PRESETS = {"auto": Settings(), "moses": Settings(smooth=False, max_length=80, chains=1)}


def train(
    pairs: Sequence[tuple[str, str]],
    langs: tuple[str, str],
    out: Path,
    *,
    settings: Settings = PRESETS["auto"],
    alignment: Sequence[str] | None = None,
    progress: Progress = lambda message: None,
) -> None:
    with storage.new_folder(out) as folder, ThreadPoolExecutor(1) as pool:
        progress(f"Tokenising {len(pairs):,} sentence pairs")
        sides = [Side(lang, settings.tokenized) for lang in langs]
        written = [Text.of(side.words(pair[i]) for pair in pairs) for i, side in enumerate(sides)]
        source, target = (
            text.rewrite(side.units) for text, side in zip(written, sides, strict=True)
        )
        usable = trainable(source, target, settings.max_length)
        if not usable.any():
            raise InputError(
                f"None of the {len(pairs):,} pairs has 1 to {settings.max_length} words on each "
                "side. The corpus must have one sentence a line."
            )
        monolingual = pool.submit(
            _write_monolingual, folder / BASELINE, written[1], target, settings
        )

        if alignment is None:
            progress(f"Aligning the words of {usable.sum():,} pairs")
            bitext = align(source.select(usable), target.select(usable), chains=settings.chains)
        else:
            bitext = with_links(source, target, alignment)
        progress("Extracting and scoring phrases")
        _write_bilingual(folder / BASELINE / "table", bitext, settings)
        progress("Writing the model")
        monolingual.result()
        trained_on = {"pairs": len(bitext.source), "left_out": len(pairs) - len(bitext.source)}
        Manifest(langs, asdict(settings), _features(settings), trained_on).save(folder)


def trainable(source: Text, target: Text, max_length: int) -> Flags:
    shorter = np.minimum(source.lengths, target.lengths)
    longer = np.maximum(source.lengths, target.lengths)
    return (shorter > 0) & (longer <= max_length) & (longer <= _MAX_LENGTH_RATIO * shorter)


def _write_monolingual(folder: Path, written: Text, text: Text, settings: Settings) -> None:
    learn_casing(written).save(folder)
    LanguageModel.of(estimate(text.select(text.lengths > 0), settings.lm_order)).save(folder / "lm")


def _write_bilingual(folder: Path, bitext: Bitext, settings: Settings) -> None:
    lexicon, extractor = Lexicon.of(bitext), Extractor(bitext)
    lexicon.save(folder)
    parts = [partial(extractor.count, positions) for positions in extractor.parts()]
    write_table(folder, bitext, parts, Scorer(bitext, lexicon, settings.smooth))


def _features(settings: Settings) -> list[FeatureEntry]:
    table = [0.2] * (5 if settings.smooth else 4)
    return [
        FeatureEntry(Kind.REORDERING, "LexicalReordering0", [0.3] * 6),
        FeatureEntry(Kind.DISTORTION, "Distortion0", [0.3]),
        FeatureEntry(Kind.LANGUAGE_MODEL, "LM0", [0.5], f"{BASELINE}/lm"),
        FeatureEntry(Kind.UNKNOWN_PENALTY, "UnknownWordPenalty0", [1.0]),
        FeatureEntry(Kind.WORD_PENALTY, "WordPenalty0", [-1.0]),
        FeatureEntry(Kind.PHRASE_PENALTY, "PhrasePenalty0", [0.2]),
        FeatureEntry(Kind.TABLE, "TranslationModel0", table, f"{BASELINE}/table"),
    ]
