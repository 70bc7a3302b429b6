"""Aligns the words of parallel text in both directions at once, and symmetrises the links."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from translation.engine.alignment.lexicon import ANY, NOTHING, Lexicon
from translation.engine.alignment.sampler import Counts, Direction, blank_counts, sample
from translation.engine.alignment.symmetrisation import grow_diag_final_and
from translation.engine.corpus import Bitext, Text
from translation.engine.kernels.arrays import Ints, offsets
from translation.engine.kernels.jit import kernel

# Two words that are spelt alike start with this many links: names and numbers are rare, and
# would otherwise be aligned by position alone.
_SAME_SPELLING_PRIOR = 1.0
_BLOCK_CELLS = 100_000_000  # pairs of words in one sentence pair; each takes about 8 bytes
_GUIDED_SWEEPS = 12


def align(source: Text, target: Text, *, chains: int = 3, guide: Lexicon | None = None) -> Bitext:
    """Align sentences of 1 to MAX_LENGTH words. A `guide` adds the links of a larger corpus.

    A large corpus is aligned a block at a time, each guided by the links of the others so far, so
    that memory is bounded and time grows linearly.
    """
    if not len(source):
        return Bitext(source, target, np.zeros((0, 2), np.int32))
    # A large corpus shows each word more often in a sweep, and needs fewer of them.
    sweeps = int(np.clip(5000 / np.sqrt(len(source)), 8, _GUIDED_SWEEPS if guide else 60))
    cells = offsets(source.lengths * target.lengths)
    count = int(cells[-1] // _BLOCK_CELLS) + 1
    if count == 1:
        return _align_block(source, target, chains, sweeps, guide)
    block_of = cells[:-1] * count // cells[-1]

    def aligned(block: int, known: Lexicon | None) -> tuple[Ints, Lexicon]:
        chosen = block_of == block
        bitext = _align_block(
            source.select(chosen), target.select(chosen), min(chains, 2), sweeps, known
        )
        first = np.argmax(chosen)
        shift = np.array([source.starts[first], target.starts[first]], np.int32)
        return bitext.links + shift, Lexicon.of(bitext)

    # The first block is aligned twice: to start the others off, and then with their help.
    _, opening = aligned(0, guide)
    links = []
    for block in range(1, count):
        own, lexicon = aligned(block, guide.plus(opening) if guide else opening)
        links.append(own)
        guide = guide.plus(lexicon) if guide else lexicon
    return Bitext(source, target, np.concatenate([aligned(0, guide)[0], *links]))


def _align_block(
    source: Text, target: Text, chains: int, sweeps: int, guide: Lexicon | None
) -> Bitext:
    cell_starts = offsets(source.lengths * target.lengths)
    cells, partners, partner_starts = _number_word_pairs(source, target, cell_starts)
    priors = _priors(source, target, partners, np.diff(partner_starts), guide)
    del partners
    shared = cells, cell_starts
    directions = (
        Direction(source.words, source.starts, target.words, target.starts, *shared, True),
        Direction(target.words, target.starts, source.words, source.starts, *shared, False),
    )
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
    sentences = source.sentence_numbers[tokens]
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
