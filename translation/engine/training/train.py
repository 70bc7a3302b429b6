"""Trains a baseline on sentence pairs, and writes its model folder."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from translation.engine.alignment.aligner import align
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.alignment.pharaoh import with_links
from translation.engine.corpus import Bitext, Text
from translation.engine.decoder.features import Kind
from translation.engine.kernels.arrays import Flags
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.phrases.extraction import Extractor
from translation.engine.phrases.scoring import Scorer
from translation.engine.phrases.significance import SignificanceTest
from translation.engine.phrases.writing import write_table
from translation.engine.settings import PRESETS, Settings
from translation.engine.storage import folders
from translation.engine.storage.manifest import BASELINE, FeatureEntry, Manifest
from translation.engine.training.cleaning import balanced, trainable
from translation.engine.training.preparation import prepare
from translation.errors import InputError

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """A Progress that shows nothing."""


def train(
    pairs: Sequence[tuple[str, str]],
    langs: tuple[str, str],
    out: Path,
    *,
    settings: Settings = PRESETS["auto"],
    alignment: Sequence[str] | None = None,
    progress: Progress = silent,
) -> None:
    with folders.new_folder(out) as folder:
        baseline = folder / BASELINE
        settings, source, target = prepare(pairs, langs, settings, baseline, progress)
        usable = trainable(source, target, settings.max_length)
        if not usable.any():
            raise InputError(
                f"None of the {len(pairs):,} pairs has 1 to {settings.max_length} words on each "
                "side. The corpus must have one sentence a line."
            )
        for_lm = balanced(source, target) if alignment is None else target.lengths > 0
        progress("Estimating the language model")
        _write_language_model(baseline, target, for_lm, settings)
        if alignment is None:
            progress(f"Aligning the {settings.units.partition('-')[0]} of {usable.sum():,} pairs")
            bitext = align(source.select(usable), target.select(usable), chains=settings.chains)
        else:
            bitext = with_links(source, target, alignment)
        progress("Extracting and scoring phrases")
        _write_phrase_table(baseline / "table", bitext, settings)
        progress("Writing the model")
        trained_on = {"pairs": len(bitext.source), "left_out": len(pairs) - len(bitext.source)}
        manifest = Manifest(langs, settings, [_features(settings)], trained_on)
        manifest.save(baseline)
        manifest.save(folder)


def _write_language_model(folder: Path, text: Text, used: Flags, settings: Settings) -> None:
    """Save the language model with its text, which some recipes estimate on again."""
    text.save(folder / "text")
    folders.save(folder / "text", in_lm=used)
    LanguageModel.of(estimate(text.select(used), settings.lm_order)).save(folder / "lm")


def _write_phrase_table(folder: Path, bitext: Bitext, settings: Settings) -> None:
    lexicon, extractor = Lexicon.of(bitext), Extractor(bitext)
    lexicon.save(folder)
    parts = [partial(extractor.count, positions) for positions in extractor.parts()]
    keep = SignificanceTest(bitext) if settings.prune else None
    write_table(folder, bitext, parts, Scorer(bitext, lexicon, settings.plain), keep)


def _features(settings: Settings) -> list[FeatureEntry]:
    """Moses's default weights, or ours, which are rounded from tunings on several corpora."""
    if settings.plain:
        order, table = [0.3] * 6, [0.2] * 4
        distortion, lm, word, phrase = 0.3, 0.5, -1.0, 0.2
    else:
        order, table = [0.45, 0.2, 0.45, 0.45, 0.15, 0.4], [0.3, 0.3, 0.35, 0.25, 0.4]
        distortion, lm, word, phrase = 0.3, 0.6, -1.4, 0.35
    return [
        FeatureEntry(Kind.REORDERING, "LexicalReordering0", order),
        FeatureEntry(Kind.DISTORTION, "Distortion0", [distortion]),
        FeatureEntry(Kind.LANGUAGE_MODEL, "LM0", [lm], f"{BASELINE}/lm"),
        FeatureEntry(Kind.UNKNOWN_PENALTY, "UnknownWordPenalty0", [1.0]),
        FeatureEntry(Kind.WORD_PENALTY, "WordPenalty0", [word]),
        FeatureEntry(Kind.PHRASE_PENALTY, "PhrasePenalty0", [phrase]),
        FeatureEntry(Kind.TABLE, "TranslationModel0", table, f"{BASELINE}/table"),
    ]
