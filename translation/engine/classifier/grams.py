"""Turns text into hashed runs of five letters, which are the domain classifier's features.

Spaces and punctuation are dropped first. That needs no tokeniser, suits languages that are written
without spaces, and makes a baseline's text count the same however its words were split into morphs.
"""

import html
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import regex

from translation.engine.kernels.arrays import Ints, spellings
from translation.engine.storage import folders
from translation.engine.storage.manifest import BASELINE

ORDER = 5
GENERAL_SENTENCES = 50_000
_IGNORED, _NUMBER = regex.compile(r"[^\p{L}\p{M}\p{N}]+"), regex.compile(r"\p{N}")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def grams(sentences: Iterable[str]) -> Ints:
    """Hash every run of five letters. No run reaches from one sentence into the next."""
    text = "\0".join(f"^{_IGNORED.sub('', each.casefold())}$" for each in sentences)
    letters = np.frombuffer(_NUMBER.sub("0", text).encode("utf-32-le"), np.uint32)
    count = max(0, len(letters) - ORDER + 1)
    keys, whole = np.zeros(count, np.uint64), np.ones(count, np.bool_)
    for start in range(ORDER):
        keys = (keys + letters[start : start + count]) * _MIXER
        whole &= letters[start : start + count] != 0
    return (keys[whole] >> np.uint64(32)).astype(np.uint32)


class Counts(NamedTuple):
    keys: Ints
    counts: Ints

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Self:
        return cls(*np.unique(grams(sentences), return_counts=True))


def general_text(model: Path) -> list[str]:
    """An even sample of the source sentences that a model's baseline was trained on."""
    folder = model / BASELINE / "table" / "source"
    if not folder.exists():
        return []
    vocabulary = [html.unescape(word) for word in spellings(folders.load(folder, "letters"))]
    words, starts = folders.load(folder, "words"), folders.load(folder, "sentence_starts")
    size = len(starts) - 1
    chosen = np.linspace(0, size, min(size, GENERAL_SENTENCES), endpoint=False, dtype=np.int64)
    return [
        " ".join(map(vocabulary.__getitem__, words[starts[i] : starts[i + 1]].tolist()))
        for i in chosen
    ]
