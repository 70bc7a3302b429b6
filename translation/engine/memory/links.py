"""Builds Lin-EBMT for an example index, by aligning the words of its examples."""

import numpy as np

from translation.engine.adaptation.baseline import Baseline
from translation.engine.alignment.aligner import align
from translation.engine.alignment.sampler import MAX_LENGTH
from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Ints, offsets
from translation.engine.memory.index import Index
from translation.engine.memory.lin_ebmt import LinEbmt
from translation.engine.memory.tokens import words
from translation.engine.text.sides import Side


def lin_ebmt_of(index: Index, baseline: Baseline) -> LinEbmt:
    """Aligns the baseline's units, so that its lexicon can guide, and links words through them."""
    examples = [index[number] for number in range(len(index))]
    source, source_words, source_starts = _units([e.source for e in examples], baseline.sides[0])
    target, target_words, target_starts = _units([e.target for e in examples], baseline.sides[1])
    fit = (source.lengths <= MAX_LENGTH) & (target.lengths <= MAX_LENGTH)
    pairs = align(source.select(fit), target.select(fit), guide=baseline.lexicon).links[::-1]
    ours = source_words[np.repeat(fit, source.lengths)][pairs[:, 0]]
    theirs = target_words[np.repeat(fit, target.lengths)][pairs[:, 1]]
    links = np.full(target_starts[-1], -1, np.int32)
    links[theirs] = ours - source_starts[np.searchsorted(source_starts, ours, "right") - 1]
    return LinEbmt.of(index, links, target_starts)


def _units(lines: list[str], side: Side) -> tuple[Text, Ints, Ints]:
    """The text in units, the word that each is part of, and the first word of each sentence."""
    text = Text.of([word.replace(" ", "") for word in words(line)] for line in lines)
    units = {word: side.units(word) for word in text.vocabulary.spellings}
    sizes = np.array([len(own) for own in units.values()], np.int64)[text.words]
    owners = np.repeat(np.arange(len(text.words)), sizes)
    return text.rewrite(units.__getitem__), owners, offsets(text.lengths)
