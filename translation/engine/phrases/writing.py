"""Builds a phrase table on disk, one part at a time, so that its size is not bound by memory."""

import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Flags, Records, run_starts
from translation.engine.kernels.hashing import ENTRY, locate, new_table
from translation.engine.phrases.extraction import PairCounts
from translation.engine.phrases.scoring import Scorer, reordering_scores, totals_by
from translation.engine.phrases.table import add_to_index
from translation.engine.storage import folders

TARGET_TOTALS = "target_totals"  # the count of each target phrase, which adaptation adds to
Part = Callable[[], PairCounts]  # gives all the pairs of some source phrases


def write_table(
    folder: Path,
    bitext: Bitext,
    parts: Iterable[Part],
    scorer: Scorer,
    keep: Callable[[PairCounts], Flags] | None = None,
) -> None:
    """Score and save the parts. Pairs that `keep` rejects still count in others' probabilities."""

    def count(number: int, part: Part) -> tuple[Path, int, int]:
        counts, path = scorer.sound(part()), folder / f"part-{number}"
        kept = np.flatnonzero(keep(counts)) if keep else np.arange(len(counts.pairs))
        source_totals = totals_by(counts.source_keys, counts.pairs["count"]).astype(np.float32)
        folders.save(
            path, kept=kept.astype(np.int32), source_totals=source_totals, **counts._asdict()
        )
        return path, len(counts.pairs), len(run_starts(counts.source_keys[kept]))

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(count, *numbered) for numbered in enumerate(parts)]
        paths, pair_counts, source_counts = zip(*(job.result() for job in jobs), strict=True)
    target_totals = _target_totals(paths, sum(pair_counts))
    index, written = new_table(ENTRY, sum(source_counts)), 0
    for path in paths:
        kept = folders.load(path, "kept")
        counts = _stored(path).take(kept)
        by_target = target_totals["count"][locate(target_totals, counts.target_keys)]
        scores = scorer(counts.pairs, folders.load(path, "source_totals")[kept], by_target)
        reordering = reordering_scores(counts.orientations)
        folders.append(folder, pairs=counts.pairs, scores=scores, reordering=reordering)
        add_to_index(index, counts.source_keys, written)
        written += len(kept)
        shutil.rmtree(path)
    bitext.save(folder)
    folders.save(folder, index=index, **{TARGET_TOTALS: target_totals})


def _stored(path: Path) -> PairCounts:
    return PairCounts(*(folders.load(path, name) for name in PairCounts._fields))


def _target_totals(paths: Iterable[Path], pairs: int) -> Records:
    # Pairs outnumber target phrases, so the table is less full than this says.
    totals = new_table(ENTRY, pairs, load=0.9)
    for counts in map(_stored, paths):
        slots = locate(totals, counts.target_keys, claim=True)
        np.add.at(totals["count"], slots, counts.pairs["count"])
    return totals
