"""Tells running text from a sentence a line, and joins wrapped lines into paragraphs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import BOUNDARY, ENDS, ends_sentence, split_sentences
from translation.formats import plain
from translation.formats.units import Unit

_SAMPLE = 300  # lines
_LONG_LINE = 200  # characters
_NARROW, _WRAP_WIDTH = 30, 130
_LONGEST_PARAGRAPH = 100_000


def sample_of(path: Path) -> list[str]:
    """The lines to tell a file's layout by."""
    return [normalise(line[:10_000]) for line in islice(plain.lines(path), _SAMPLE)]


def is_running(sample: Sequence[str], lang: str) -> bool:
    """Whether these lines are paragraphs or wrapped text, rather than one sentence each."""
    lines = [line.strip() for line in sample if line.strip()]
    if not any(BOUNDARY.search(line) for line in lines):
        return False
    counts = [len(list(split_sentences(line, lang))) for line in lines]
    paragraphs = [
        line
        for line, count in zip(lines, counts, strict=True)
        if count > 2 or (count == 2 and len(line) > _LONG_LINE)
    ]
    return is_wrapped(sample) or sum(map(len, paragraphs)) > sum(map(len, lines)) / 2


def is_wrapped(sample: Sequence[str]) -> bool:
    """Whether this is prose whose lines mostly stop short in mid-sentence, as in email."""
    breaks = [(a.strip(), b.strip()) for a, b in pairwise(sample) if a.strip() and b.strip()]
    open_ended = sum(1 for a, b in breaks if b[0].islower() and not ENDS.search(a))
    width = max(map(len, sample), default=0)
    if open_ended <= len(breaks) / 2 or width > _WRAP_WIDTH or is_list(sample):
        return False
    if any(ends_sentence(line.strip()) or BOUNDARY.search(line) for line in sample):
        return True
    # Without a single stop, only a margin that forced every break tells prose from a list.
    return width >= _NARROW and all(len(f"{a} {b.split()[0]}") > width for a, b in breaks)


def is_list(lines: Sequence[str]) -> bool:
    """Whether most lines that have another after them are just a word or two."""
    items = [a.strip() for a, b in pairwise(lines) if a.strip() and b.strip()]
    return sum(len(item.split()) <= 2 and len(item) < _NARROW for item in items) > len(items) / 2


def unwrapped(lines: Iterable[Unit]) -> Iterator[Unit]:
    """A unit for each run of lines between blank ones."""
    paragraph = None
    for line in lines:
        if paragraph and (not line.source.strip() or _is_full(paragraph.source)):
            yield paragraph
            paragraph = None
        if paragraph:
            paragraph = paragraph._replace(source=f"{paragraph.source} {line.source}")
        elif line.source.strip():
            paragraph = line
    if paragraph:
        yield paragraph


def _is_full(text: str) -> bool:
    """Tell whether to cut a paragraph that has grown too long, sooner if a sentence ends here."""
    return len(text) > _LONGEST_PARAGRAPH / (10 if ENDS.search(text[-5:]) else 1)
