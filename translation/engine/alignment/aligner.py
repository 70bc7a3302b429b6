"""Parallel text in, a word-aligned Bitext out: both directions at once, then symmetrised."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from translation.engine.alignment.lexicon import ANY, NOTHING, Lexicon
from translation.engine.alignment.sampler import Counts, Direction, blank_counts, sample
from translation.engine.alignment.symmetrisation import grow_diag_final_and
from translation.engine.arrays import Ints, offsets
from translation.engine.corpus import Bitext, Text
from translation.engine.jit import kernel

# Two words that are spelt alike start with this many links: names and numbers are rare, and
# would otherwise be aligned by position alone.
_SAME_SPELLING_PRIOR = 1.0


def align(source: Text, target: Text, *, chains: int = 3, guide: Lexicon | None = None) -> Bitext:
    """Align sentences of 1 to MAX_LENGTH words. A `guide` adds the links of a larger corpus."""
    if not len(source):
        return Bitext(source, target, np.zeros((0, 2), np.int32))
    cell_starts = offsets(source.lengths * target.lengths)
    cells, partners, partner_starts = _number_word_pairs(source, target, cell_starts)
    priors = _priors(source, target, partners, np.diff(partner_starts), guide)
    del partners
    shared = cells, cell_starts
    directions = (
        Direction(source.words, source.starts, target.words, target.starts, *shared, True),
        Direction(target.words, target.starts, source.words, source.starts, *shared, False),
    )
    # A large corpus shows each word more often in a sweep, and needs fewer of them.
    sweeps = 12 if guide else int(np.clip(5000 / np.sqrt(len(source)), 4, 60))
    with ThreadPoolExecutor(2) as pool:
        target_links, source_links = pool.map(
            lambda way: sample(directions[way], priors[way], chains, sweeps, seed=way), (0, 1)
        )
    links = grow_diag_final_and(source.starts, target.starts, source_links, target_links)
    return Bitext(source, target, links)


def _priors(
    source: Text, target: Text, partners: Ints, partner_counts: Ints, guide: Lexicon | None
) -> tuple[Counts, Counts]:
    forward = blank_counts(len(partners), source, target)
    backward = blank_counts(0, target, source)._replace(pairs=forward.pairs)
    source_keys, target_keys = source.vocabulary.keys, target.vocabulary.keys
    twins = np.full(len(source_keys), -1, np.int32)
    _, in_source, in_target = np.intersect1d(source_keys, target_keys, return_indices=True)
    twins[in_source] = in_target
    forward.pairs[np.repeat(twins, partner_counts) == partners] = _SAME_SPELLING_PRIOR
    if guide:
        owners = np.repeat(source_keys, partner_counts)
        forward.pairs[:] += guide.between(owners, target_keys[partners])
        forward.given[:] = guide.between(source_keys, ANY)
        backward.given[:] = guide.between(ANY, target_keys)
        forward.unlinked[:] = guide.between(NOTHING, np.append(target_keys, ANY))
        backward.unlinked[:] = guide.between(np.append(source_keys, ANY), NOTHING)
    return forward, backward


def _number_word_pairs(source: Text, target: Text, cell_starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Give an id to each pair of words that share a sentence, so that sampling needs no hashing.

    Returns the id of every cell, the target word of every id, and each source word's first id.
    """
    tokens = np.argsort(source.words, kind="stable")
    sentences = np.repeat(np.arange(len(source), dtype=np.int32), source.lengths)[tokens]
    rows = cell_starts[sentences] + (tokens - source.starts[sentences]) * target.lengths[sentences]
    cells = np.empty(cell_starts[-1], np.uint32)
    partners = np.empty(cell_starts[-1], np.int32)  # only the pages that are used take memory
    partner_starts = np.zeros(len(source.vocabulary) + 1, np.int64)
    latest = np.full(len(target.vocabulary), -1, np.int64)
    occurrences = offsets(source.frequencies), sentences, rows
    _number(*occurrences, target.words, target.starts, latest, cells, partners, partner_starts)
    return cells, partners[: partner_starts[-1]], partner_starts


@kernel
def _number(
    occurrence_starts: Ints,
    sentences: Ints,
    rows: Ints,
    target: Ints,
    target_starts: Ints,
    latest: Ints,
    cells: Ints,
    partners: Ints,
    partner_starts: Ints,
) -> None:
    used = 0
    for word in range(len(occurrence_starts) - 1):
        for occurrence in range(occurrence_starts[word], occurrence_starts[word + 1]):
            start = target_starts[sentences[occurrence]]
            for token in range(start, target_starts[sentences[occurrence] + 1]):
                if latest[target[token]] < partner_starts[word]:
                    latest[target[token]], partners[used] = used, target[token]
                    used += 1
                cells[rows[occurrence] + token - start] = latest[target[token]]
        partner_starts[word + 1] = used
