"""The phrase tables that recipes build from in-domain pairs."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from translation.engine.adaptation.baseline import Baseline
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Floats, Ints, ranges, sums
from translation.engine.kernels.hashing import extend, locate
from translation.engine.phrases.extraction import Extractor, PairCounts, merge
from translation.engine.phrases.scoring import (
    Scorer,
    orientation_counts,
    reordering_scores,
    totals_by,
)
from translation.engine.phrases.table import PhraseTable, pair_keys, side_keys
from translation.engine.phrases.writing import write_table

_PART_SIZE = 1_000_000  # pairs


def separate_table(baseline: Baseline, bitext: Bitext, weights: Floats, alone: bool) -> PhraseTable:
    """Build a table that is scored on the in-domain pairs only. It takes its reordering scores from
    the baseline's table, as the thesis does, unless it is to be used `alone`."""
    scorer = Scorer(bitext, Lexicon.of(bitext), baseline.settings.plain)
    counts = scorer.sound(Extractor(bitext, weights).count())
    own = counts.pairs["count"]
    scores = scorer(
        counts.pairs, totals_by(counts.source_keys, own), totals_by(counts.target_keys, own)
    )
    reordering = reordering_scores(counts.orientations)
    if not alone:
        ours, theirs, _ = _in_baseline(baseline.table, counts)
        reordering[:] = 0
        reordering[ours] = baseline.table.reordering[theirs]
    return PhraseTable.of(bitext, counts.pairs, scores, reordering)


def overlay_table(baseline: Baseline, bitext: Bitext, weights: Floats) -> PhraseTable:
    """Build a table of the in-domain pairs, scored as if the two corpora were one.

    Two more scores say how sure the in-domain text is: whether it holds the pair with full weight,
    and the pair's share of its source phrase there.
    """
    scorer = Scorer(bitext, baseline.lexicon.plus(Lexicon.of(bitext)), baseline.settings.plain)
    counts = scorer.sound(Extractor(bitext, weights).count())
    own = counts.pairs["count"].copy()
    by_source, by_target = totals_by(counts.source_keys, own), totals_by(counts.target_keys, own)
    ours, theirs, source_totals = _in_baseline(baseline.table, counts)
    target_totals = baseline.target_totals["count"][
        locate(baseline.target_totals, counts.target_keys)
    ]
    counts.pairs["count"][ours] += baseline.table.pairs["count"][theirs]
    scores = scorer(counts.pairs, by_source + source_totals, by_target + target_totals)
    scores = np.column_stack((scores, np.minimum(own, 1), np.log(own / by_source)))
    # Moses keeps one set of reordering scores for a pair, whichever table offers it.
    reordering = reordering_scores(counts.orientations)
    reordering[ours] = baseline.table.reordering[theirs]
    return PhraseTable.of(bitext, counts.pairs, scores, reordering)


def _in_baseline(table: PhraseTable, counts: PairCounts) -> tuple[Ints, Ints, Floats]:
    """Find the pairs that the table has too, their rows in it, and its source phrase counts."""
    sources, source_ids = np.unique(counts.source_keys, return_inverse=True)
    first, sizes = table.rows_of(sources)
    rows = ranges(first, sizes)
    known = table.pairs.take(rows)
    wanted = extend(counts.source_keys, counts.target_keys)
    _, ours, theirs = np.intersect1d(wanted, pair_keys(table.bitext, known), True, True)
    totals = sums(np.repeat(np.arange(len(sources)), sizes), known["count"], len(sources))
    return ours, rows[theirs], totals[source_ids]


def concatenated_table(baseline: Baseline, bitext: Bitext, weights: Floats) -> PhraseTable:
    """Build the table that training on both corpora would give, from the baseline's counts."""
    old, joint = baseline.table, baseline.table.bitext.followed_by(bitext)
    start = len(old.bitext.source.words)
    extractor = Extractor(joint, np.append(np.ones(len(old.bitext.source)), weights))
    new = extractor.count(np.arange(start, len(joint.source.words)))
    parts = len(old.pairs) // _PART_SIZE + 1
    old_parts = (side_keys(old.bitext, old.pairs, "source") >> 8) % parts

    def part(number: int) -> PairCounts:
        rows = np.flatnonzero(old_parts == number)
        pairs = old.pairs.take(rows)
        stored = PairCounts.of(joint, pairs, orientation_counts(pairs, old.reordering[rows]))
        added = new.take(np.flatnonzero((new.source_keys >> 8) % parts == number))
        both = PairCounts(*map(np.concatenate, zip(stored, added, strict=True)))
        # Each row stands for an inner alignment of its own, so the more frequent one wins.
        return merge(both, np.arange(len(both.pairs), dtype=np.uint64))

    scorer = Scorer(joint, baseline.lexicon.plus(Lexicon.of(bitext)), baseline.settings.plain)
    with TemporaryDirectory(prefix="mtreview-") as folder:  # mapped files outlive their names
        write_table(Path(folder), joint, [partial(part, number) for number in range(parts)], scorer)
        return PhraseTable.load(Path(folder))
