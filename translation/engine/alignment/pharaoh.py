"""Word alignments as text: a line of "0-0 1-2" for each sentence pair."""

import re
from collections.abc import Sequence

import numpy as np

from translation.engine.corpus import Bitext, Text
from translation.errors import InputError

_LINE = re.compile(r"\s*(?:[0-9]{1,6}-[0-9]{1,6}(?:\s+|$))*")


def link_numbers(line: str) -> list[int] | None:
    """Read a line's numbers, source and target in turn. Return None if it is no alignment."""
    return list(map(int, line.replace("-", " ").split())) if _LINE.fullmatch(line) else None


def with_links(source: Text, target: Text, lines: Sequence[str]) -> Bitext:
    if len(lines) != len(source):
        raise InputError(f"The alignment has {len(lines):,} lines, and the corpus {len(source):,}.")
    numbers, sizes = [], []
    for row, line in enumerate(lines, 1):
        if (found := link_numbers(line)) is None:
            raise InputError(f"Line {row} of the alignment is not a list of links such as 0-0 1-2.")
        numbers.extend(found)
        sizes.append(len(found) // 2)
    links = np.array(numbers, np.int64).reshape(-1, 2)
    sentences = np.repeat(np.arange(len(lines)), sizes)
    outside = (links >= np.column_stack((source.lengths, target.lengths))[sentences]).any(axis=1)
    if outside.any():
        (i, j), row = links[outside][0], sentences[outside][0] + 1
        raise InputError(f"Line {row} of the alignment has {i}-{j}, past the end of its sentence.")
    links += np.column_stack((source.starts, target.starts))[sentences]
    return Bitext(source, target, np.unique(links, axis=0).astype(np.int32))
