"""A baseline model and in-domain pairs in, an adapted model folder out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from translation.engine import storage
from translation.engine.alignment.aligner import align
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.arrays import offsets, ranges
from translation.engine.corpus import Text
from translation.engine.decoder.features import Kind
from translation.engine.errors import InputError
from translation.engine.examples import Example
from translation.engine.hashing import locate
from translation.engine.lm.automaton import LanguageModel
from translation.engine.lm.kneser_ney import estimate
from translation.engine.manifest import BASELINE, DOMAIN, FeatureEntry, read_manifest
from translation.engine.phrases.extraction import Extractor
from translation.engine.phrases.scoring import Scorer, reordering_scores, source_totals
from translation.engine.phrases.table import PhraseTable, pair_keys
from translation.engine.text.casing_statistics import learn_casing
from translation.engine.text.pipeline import Side
from translation.engine.training import Progress, Settings, trainable


def adapt(
    baseline: Path,
    examples: Sequence[Example],
    out: Path,
    *,
    progress: Progress = lambda message: None,
) -> None:
    manifest = read_manifest(baseline)
    settings = Settings(**manifest.settings)
    with storage.new_folder(out) as folder:
        progress(f"Aligning {len(examples):,} pairs")
        sides = [Side(lang, settings.tokenized) for lang in manifest.langs]
        written = [Text.of(side.words(e[i]) for e in examples) for i, side in enumerate(sides)]
        source, target = (
            text.rewrite(side.units) for text, side in zip(written, sides, strict=True)
        )
        weights = np.array([example.weight for example in examples])
        usable = trainable(source, target, settings.max_length) & (weights > 0)
        if not usable.any():
            raise InputError("None of the pairs can be learnt from.")
        base = PhraseTable.load(baseline / BASELINE / "table")
        lexicon = Lexicon.load(baseline / BASELINE / "table")
        bitext = align(source.select(usable), target.select(usable), guide=lexicon)
        counts = Extractor(bitext, weights[usable]).count()
        sources, ids = np.unique(counts.source_keys, return_inverse=True)
        first, size = base.rows_of(sources)
        rows = ranges(first, size)
        known = base.pairs[rows]
        keys, wanted = pair_keys(base.bitext, known), pair_keys(bitext, counts.pairs)
        _, ours, theirs = np.intersect1d(wanted, keys, return_indices=True)
        sums = np.append(0, np.cumsum(known["count"], dtype=float))
        totals = storage.load(baseline / BASELINE / "table", "target_totals")
        _, targets = np.unique(counts.target_keys, return_inverse=True)
        by_source = source_totals(counts) + np.diff(sums[offsets(size)])[ids]
        by_target = np.bincount(targets, counts.pairs["count"])[targets]
        by_target += totals["count"][locate(totals, counts.target_keys)]
        counts.pairs["count"][ours] += known["count"][theirs]
        scorer = Scorer(bitext, lexicon.plus(Lexicon.of(bitext)), settings.smooth)
        scores = scorer(counts.pairs, by_source, by_target)
        reordering = reordering_scores(counts.orientations)
        reordering[ours] = base.reordering[rows[theirs]]
        scores = np.column_stack((scores, np.ones(len(scores))))
        storage.share(baseline / BASELINE, folder / BASELINE)
        PhraseTable.of(bitext, counts.pairs, scores, reordering).save(folder / DOMAIN / "table")
        LanguageModel.of(estimate(bitext.target, settings.lm_order)).save(folder / DOMAIN / "lm")
        learn_casing(written[1]).save(folder / DOMAIN)
        features = [f for f in manifest.features if not f.folder.startswith(DOMAIN)]
        table = features[-1].weights
        features.insert(3, FeatureEntry(Kind.LANGUAGE_MODEL, "LM1", [0.02], f"{DOMAIN}/lm"))
        features.append(
            FeatureEntry(Kind.TABLE, "TranslationModel1", [*table, 0.5], f"{DOMAIN}/table")
        )
        trained_on = manifest.trained_on | {"corrections": int(usable.sum())}
        replace(manifest, features=features, trained_on=trained_on).save(folder)
