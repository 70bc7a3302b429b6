"""A document and its translation, read as plain text and aligned sentence by sentence."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from translation.engine.examples import wording
from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import split_sentences
from translation.errors import InputError
from translation.formats import plain, readers, running_text, writing
from translation.formats.units import Langs, Unit

if TYPE_CHECKING:
    from translation.formats.sentence_alignment.aligner import Document

MAX_SENTENCES = 50_000
MAX_BYTES = 20 * 1024**2
SURE = 0.9  # the confidence below which a pair is doubtful
_COPY_WORDS = 4  # a shorter line may well be a name, which stays as it is


class Row(NamedTuple):
    """A pair, or a sentence that has no counterpart."""

    source: str
    target: str
    position: int  # among the source's sentences
    line: int  # of the source
    confidence: float = 0.0

    @property
    def is_copy(self) -> bool:
        return self.source.count(" ") >= _COPY_WORDS - 1 and (
            wording(self.source) == wording(self.target)
        )

    @property
    def doubt(self) -> str:
        if not (self.source and self.target):
            return "no translation" if self.source else "no source"
        return "not translated" if self.is_copy else "uncertain" * (self.confidence < SURE)


class Aligned(NamedTuple):
    rows: list[Row]

    @property
    def sure(self) -> list[Row]:
        return [row for row in self.rows if not row.doubt]

    @property
    def doubtful(self) -> list[Row]:
        return [row for row in self.rows if row.doubt]

    def __str__(self) -> str:
        doubtful = self.doubtful
        pairs = sum(1 for row in doubtful if row.source and row.target)
        return (
            f"Sure pairs: {len(self.rows) - len(doubtful):,}. Doubtful pairs: {pairs:,}. "
            f"Sentences without a counterpart: {len(doubtful) - pairs:,}."
        )

    def doubts_table(self, langs: Langs) -> Iterator[bytes]:
        """Write the doubtful rows as TSV, to be mended in a spreadsheet and imported."""
        header = *langs, "position", "confidence", "doubt"
        rows = ((*row[:3], round(row.confidence, 3), row.doubt) for row in self.doubtful)
        return writing.encoded(writing.delimited(header, rows, "\t"))


def align_documents(source: Path, target: Path, langs: Langs, layout: str = "auto") -> Aligned:
    from translation.formats.sentence_alignment import aligner  # SciPy is slow to import

    files = list(zip((source, target), langs, strict=True))
    for path, _ in files:
        _check(path, langs)
    if layout == "auto":  # both alike, so that one's paragraphs never meet the other's sentences
        running = any(running_text.is_running(running_text.sample_of(p), lang) for p, lang in files)
        layout = "running" if running else "lines"
    (ours, lines), (theirs, _) = (_read(path, lang, layout) for path, lang in files)
    beads = aligner.align(ours, theirs)
    if not beads:
        raise InputError(
            f"{target} does not read as a translation of {source}: their sentences match no "
            "better than by chance. Check that they are the same text, in the same order."
        )
    rows = list(_rows(ours, theirs, lines, beads))
    if sum(row.is_copy for row in rows) > len(beads) / 2:
        raise InputError(f"{source} and {target} hold the same text, and not a translation.")
    return Aligned(rows)


def _check(path: Path, langs: Langs) -> None:
    if plain.unpacked_size(path) > MAX_BYTES:
        raise InputError(f"{path}: a document to align can hold {MAX_BYTES:,} bytes; split it")
    if readers.reader_for(path, langs):
        raise InputError(f"{path}: a document to align is plain text, not a table or markup")


def _read(path: Path, lang: str, layout: str) -> tuple["Document", list[int]]:
    """Read a document's sentences, and the line number of each."""
    from translation.formats.sentence_alignment.aligner import Document

    found = list(islice(_sentences(path, lang, layout), MAX_SENTENCES + 1))
    if not found:
        raise InputError(f"{path} holds no sentences")
    if len(found) > MAX_SENTENCES:
        raise InputError(
            f"{path}: a document to align can hold {MAX_SENTENCES:,} sentences; split it"
        )
    texts, lines, opens = zip(*found, strict=True)
    ends = frozenset(index for index, opening in enumerate([*opens[1:], True]) if opening)
    return Document(texts, ends), list(lines)


def _sentences(path: Path, lang: str, layout: str) -> Iterator[tuple[str, int, bool]]:
    """Yield each sentence with its line number, and whether it opens a paragraph."""
    units: Iterable[Unit] = (Unit(n, text) for n, text in enumerate(plain.lines(path), start=1))
    running, opens = layout == "running", True
    if running and running_text.is_wrapped(running_text.sample_of(path)):
        units = running_text.unwrapped(units)
    for unit in units:
        text = normalise(unit.source)
        for sentence in split_sentences(text, lang) if running else filter(None, [text]):
            yield sentence, unit.line, opens
            opens = False
        opens = running or not text


def _rows(
    source: "Document",
    target: "Document",
    lines: list[int],
    beads: Iterable[tuple[range, range, float]],
) -> Iterator[Row]:
    ours, theirs, i, j = source.sentences, target.sentences, 0, 0
    end = range(len(ours), len(ours)), range(len(theirs), len(theirs)), 0.0
    for down, right, confidence in (*beads, end):
        yield from (Row(ours[k], "", k + 1, lines[k]) for k in range(i, down.start))
        place = down.start + 1, lines[min(down.start, len(lines) - 1)]
        yield from (Row("", text, *place) for text in theirs[j : right.start])
        i, j = down.stop, right.stop
        if down:
            texts = " ".join(ours[down.start : i]), " ".join(theirs[right.start : j])
            yield Row(*texts, *place, confidence)
