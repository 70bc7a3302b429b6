"""Finds the pairs that are plainly not translations of each other, by the baseline's lexicon.

Each known word weighs two stories: that a word of the other side gave rise to it, as in IBM model
1, or that it is unrelated text. Words that the baseline lacks count only if they are copied, so a
correction that is full of new words is not held against its author.
"""

import numpy as np

from translation.engine.alignment.lexicon import ANY, Lexicon
from translation.engine.corpus import Text
from translation.engine.kernels.arrays import Flags, ranges, sums
from translation.engine.kernels.hashing import phrase_keys

_EXPLAINED = 0.6  # the share of a translation's words that the lexicon is expected to explain
_MOST_PER_WORD = 2.5  # nats; one lucky match must not save a pair
_MIN_COUNT = 3  # links that make a word known
_LEAST_EVIDENCE, _LEAST_PER_WORD = -2.5, -0.25
_COPY_LENGTH = 4  # words; a shorter line may well be a name, which stays as it is


def plausible(source: Text, target: Text, lexicon: Lexicon) -> Flags:
    """Flag the pairs that may be translations. No sentence may be empty."""
    keys = source.vocabulary.keys[source.words], target.vocabulary.keys[target.words]
    widths = np.repeat(target.lengths, source.lengths)
    cells = (
        np.repeat(np.arange(len(source.words)), widths),
        ranges(np.repeat(target.starts[:-1], source.lengths), widths),
    )
    joint = lexicon.between(keys[0][cells[0]], keys[1][cells[1]])
    copies = keys[0][cells[0]] == keys[1][cells[1]]
    totals = lexicon.between(keys[0], ANY), lexicon.between(ANY, keys[1])
    evidence, witnesses = np.zeros((2, len(source)))
    for side, (text, other) in enumerate(((source, target), (target, source))):
        given = np.maximum(totals[1 - side][cells[1 - side]], 1)
        chance = sums(cells[side], joint / given) / np.repeat(other.lengths, text.lengths)
        ratio = chance * lexicon.link_count / np.maximum(totals[side], 1)
        nats = np.minimum(np.log(_EXPLAINED * ratio + 1 - _EXPLAINED), _MOST_PER_WORD)
        copied = (sums(cells[side], copies) > 0) & (totals[side] < _MIN_COUNT)
        counted = _are_words(text) & (copied | (totals[side] >= _MIN_COUNT))
        evidence += text.per_sentence(np.where(copied, _MOST_PER_WORD, nats) * counted)
        witnesses += text.per_sentence(counted)
    return (evidence >= _LEAST_EVIDENCE) | (evidence >= _LEAST_PER_WORD * witnesses)


def untranslated(source: Text, target: Text) -> Flags:
    """Flag the targets that merely copy their source. The words must be case-folded."""
    ours, theirs = (
        phrase_keys(t.vocabulary.keys, t.words, t.starts[:-1], t.lengths) for t in (source, target)
    )
    copied: Flags = (ours == theirs) & (source.per_sentence(_are_words(source)) >= _COPY_LENGTH)
    return copied


def _are_words(text: Text) -> Flags:
    return np.array([word.isalnum() for word in text.vocabulary.spellings], bool)[text.words]
