"""Keeps the leading morphs of a word together in an alignment.

A new word is split into morphs that mean something else, and the aligner links its translation to
just one of them. Alone, that morph would learn the translation, and the word might not.
"""

import numpy as np

from translation.engine.corpus import Bitext
from translation.engine.kernels.arrays import Flags, offsets, ranges


def link_leading_morphs(bitext: Bitext, starts_word: Flags) -> Bitext:
    """Give each unlinked source morph the links of the next linked one in its word. Endings after
    the last link stay free, so that a stem is learnt for its other forms too."""
    links, size = bitext.links, len(starts_word)
    degrees = np.bincount(links[:, 0], minlength=size)
    linked, free = np.flatnonzero(degrees), np.flatnonzero(degrees == 0)
    following = np.append(linked, size)[np.searchsorted(linked, free)]
    word = np.append(np.cumsum(starts_word), -1)
    same = word[following] == word[free]
    takers, givers = free[same], following[same]
    added = links[ranges(offsets(degrees)[givers], degrees[givers])]
    added[:, 0] = np.repeat(takers, degrees[givers])
    return bitext._replace(links=np.unique(np.concatenate((links, added)), axis=0))
