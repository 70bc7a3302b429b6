"""The formats of an export: which files a set of corrections becomes, and what is in each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from translation.formats import tmx, writing, xliff, xlsx
from translation.formats.units import Langs


class Record(NamedTuple):
    """One correction, in its stored form. One that was imported has no ratings or volunteer."""

    source: str
    target: str
    output: str = ""
    document: str = ""
    position: int | None = None
    system: str = ""
    model_version: int | None = None
    intelligibility: int | None = None
    accuracy: int | None = None
    volunteer: str = ""
    intelligibility_uncovered: int | None = None
    accuracy_uncovered: int | None = None
    intelligibility_seconds: float | None = None
    intelligibility_active_seconds: float | None = None
    accuracy_seconds: float | None = None
    accuracy_active_seconds: float | None = None
    correction_seconds: float | None = None
    correction_active_seconds: float | None = None
    draft: str = ""  # the system's own output, where a layer has made `output` of it
    standing: bool | None = None  # whether the volunteer has it
    blind: bool | None = None  # whether the ratings were
    kind: str = ""  # what the volunteer was shown, if not a system's output
    original_correction: str = ""  # the volunteer's text, where `target` is a curator's


Records = Callable[[], Iterable[Record]]  # called for each file; one source's records are together
Files = Iterator[tuple[str, Iterable[bytes]]]  # by ending


class Format(NamedTuple):
    description: str
    files: Callable[[Records, Langs], Files]
    ending: str = ""  # if it is a single file


def _lines(texts: Iterable[str]) -> Iterator[bytes]:
    return writing.encoded(text + "\n" for text in texts)


def _columns(records: Records, **endings: str) -> Files:
    for field, ending in endings.items():
        yield ending, _lines(map(attrgetter(field), records()))


def _text(records: Records, langs: Langs) -> Files:
    return _columns(records, source=langs[0], target=langs[1])


def _triples(records: Records, langs: Langs) -> Files:
    return _columns(records, source="src", output="mt", target="pe")


def _references(records: Records, langs: Langs) -> Files:
    """Write the sources, and a file for each reference. A source with too few repeats its first.

    An empty line would count as a reference of no words, and spoil BLEU's brevity penalty.
    """

    def grouped() -> Iterator[tuple[str, list[str]]]:
        for source, group in groupby(records(), attrgetter("source")):
            yield source, list(dict.fromkeys(record.target for record in group))

    def nth(n: int) -> Iterator[str]:
        return (targets[n if n < len(targets) else 0] for _, targets in grouped())

    sizes: Counter[int] = Counter()
    yield langs[0], _lines(sizes.update([len(targets)]) or source for source, targets in grouped())
    for n in range(max(sizes, default=1)):
        yield f"ref{n}.{langs[1]}", _lines(nth(n))


def _single(
    description: str, ending: str, write: Callable[[Iterable[Record], Langs], Iterable[bytes]]
) -> Format:
    def files(records: Records, langs: Langs) -> Files:
        yield ending, write(records(), langs)

    return Format(description, files, ending)


def _bilingual(description: str, ending: str, write: Callable[..., Iterable[str]]) -> Format:
    parts = attrgetter("source", "target", "document", "position")
    return _single(
        description, ending, lambda rows, langs: writing.encoded(write(map(parts, rows), langs))
    )


def _cells(records: Iterable[Record]) -> writing.Rows:
    """Write yes and no as 1 and 0, which spreadsheets read alike in every language."""
    return ([int(cell) if isinstance(cell, bool) else cell for cell in row] for row in records)


def _delimited(records: Iterable[Record], langs: Langs, separator: str) -> Iterator[bytes]:
    return writing.encoded(writing.delimited(Record._fields, _cells(records), separator))


def _json_lines(records: Iterable[Record], langs: Langs) -> Iterator[bytes]:
    return writing.encoded(writing.json_lines(Record._fields, records))


def _workbook(records: Iterable[Record], langs: Langs) -> Iterator[bytes]:
    members = xlsx.members(Record._fields, _cells(records))
    return writing.zipped((name, writing.encoded(pieces)) for name, pieces in members)


FORMATS = {
    "text": Format("Line-aligned text", _text),
    "references": Format("Line-aligned text, with several references a source", _references),
    "triples": Format("Line-aligned source, output and correction", _triples),
    "tmx": _bilingual("TMX 1.4", "tmx", tmx.write),
    "xliff": _bilingual("XLIFF 1.2", "xlf", partial(xliff.write, version="1.2")),
    "xliff2": _bilingual("XLIFF 2.0", "xlf", partial(xliff.write, version="2.0")),
    "tsv": _single("TSV, with ratings", "tsv", partial(_delimited, separator="\t")),
    "csv": _single("CSV, with ratings", "csv", partial(_delimited, separator=",")),
    "xlsx": _single("Excel workbook, with ratings", "xlsx", _workbook),
    "jsonl": _single("JSON lines, with ratings", "jsonl", _json_lines),
}
