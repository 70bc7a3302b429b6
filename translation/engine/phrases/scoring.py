"""Counts of phrase pairs in, a phrase table on disk out, one part at a time to bound memory."""

import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from translation.engine import storage
from translation.engine.alignment.lexicon import Lexicon
from translation.engine.arrays import Floats, Records, run_starts, sums
from translation.engine.corpus import Bitext
from translation.engine.hashing import ENTRY, locate, new_table
from translation.engine.phrases.extraction import PairCounts
from translation.engine.phrases.table import ORIENTATIONS, add_to_index, new_index

_ORIENTATION_PRIOR = 0.5


class Scorer:
    """Moses's four scores: p(f|e), lex(f|e), p(e|f), lex(e|f)."""

    def __init__(self, bitext: Bitext, lexicon: Lexicon, smooth: bool) -> None:
        self._sums = [np.cumsum(np.append(0, side)) for side in lexicon.token_weights(bitext)]
        self._smooth = smooth

    def __call__(self, pairs: Records, source_totals: Floats, target_totals: Floats) -> Floats:
        counts = pairs["count"]
        source_weight, target_weight = (
            running[pairs[side] + pairs[f"{side}_length"]] - running[pairs[side]]
            for running, side in zip(self._sums, ("source", "target"), strict=True)
        )
        if self._smooth:
            counts = counts * counts / (counts + 1)
        columns = [np.log(counts / target_totals), source_weight]
        columns += [np.log(counts / source_totals), target_weight]
        if self._smooth:
            columns.append(-1 / np.maximum(pairs["count"], 1))
        return np.column_stack(columns).astype(np.float32)


def reordering_scores(orientations: Floats) -> Floats:
    smoothed = orientations + np.float32(_ORIENTATION_PRIOR)
    scores: Floats = np.log(smoothed / (smoothed[:, :1] + smoothed[:, 1:2] + smoothed[:, 2:3]))
    return scores


def orientation_counts(pairs: Records, scores: Floats) -> Floats:
    """The inverse of `reordering_scores`."""
    totals = pairs["count"][:, None] + np.float32(ORIENTATIONS * _ORIENTATION_PRIOR)
    counts: Floats = np.maximum(np.exp(scores) * totals - np.float32(_ORIENTATION_PRIOR), 0)
    return counts


def source_totals(counts: PairCounts) -> Floats:
    """For each pair, the count of its source phrase."""
    starts = run_starts(counts.source_keys)
    groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(counts.pairs)))
    return sums(groups, counts.pairs["count"])[groups]


def add_target_totals(totals: Records, counts: PairCounts) -> None:
    slots = locate(totals, counts.target_keys, claim=True)
    np.add.at(totals["count"], slots, counts.pairs["count"])


def write_table(
    folder: Path, bitext: Bitext, parts: Iterable[Callable[[], PairCounts]], scorer: Scorer
) -> None:
    """Each part must hold all the pairs of its source phrases."""
    scratch = folder / "parts"

    def count(numbered: tuple[int, Callable[[], PairCounts]]) -> tuple[Path, int, int]:
        counts, path = numbered[1](), scratch / str(numbered[0])
        storage.save(path, **counts._asdict())
        return path, len(counts.pairs), len(run_starts(counts.source_keys))

    def stored(path: Path) -> PairCounts:
        return PairCounts(*(storage.load(path, name) for name in PairCounts._fields))

    def score(path: Path) -> tuple[PairCounts, Floats, Floats]:
        counts = stored(path)
        targets = target_totals["count"][locate(target_totals, counts.target_keys)]
        scores = scorer(counts.pairs, source_totals(counts), targets)
        return counts, scores, reordering_scores(counts.orientations)

    with ThreadPoolExecutor(2) as pool:
        paths, pair_counts, source_counts = zip(*pool.map(count, enumerate(parts)), strict=True)
    # Pairs outnumber target phrases, so the table is less full than this says.
    target_totals = new_table(ENTRY, sum(pair_counts), load=0.9)
    for path in paths:
        add_target_totals(target_totals, stored(path))
    index, written = new_index(sum(source_counts)), 0
    for path in paths:
        counts, scores, reordering = score(path)
        storage.append(folder, pairs=counts.pairs, scores=scores, reordering=reordering)
        add_to_index(index, counts.source_keys, written)
        written += len(counts.pairs)
        shutil.rmtree(path)
    scratch.rmdir()
    bitext.save(folder)
    storage.save(folder, index=index, target_totals=target_totals)
