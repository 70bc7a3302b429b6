"""Turns a table's rows into units, whether it has a header, a title above that, or neither."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from translation.formats import columns
from translation.formats.columns import Columns
from translation.formats.units import Langs, Unit, fault

Row = tuple[int, list[str]]  # its line, and its cells
LOOK_AHEAD = 30  # rows with text, among which the header must be
TITLE = "above the table"
_FENCE = re.compile(r"```\w*")  # around a table that was copied from Markdown


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Drop blank rows, and blank cells at the end of a row."""
    for line, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and not (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
            yield line, cells


def find_header(rows: Sequence[Row], langs: Langs) -> int | None:
    """The first row that reads as headings. Under what could be data, one heading is too few."""
    for index, (line, cells) in enumerate(rows):
        found = columns.meanings(cells, langs)
        known = sum(map(len, found.values()))
        above = rows[:index]
        on_top = all(_count(other) < _count(cells) for _, other in above)
        set_apart = 0 < index <= 3 and above[-1][0] < line - 1
        as_wide = all(len(other) <= len(cells) for _, other in rows)  # so not a title
        if columns.sources(found):
            if len(found) > 1 or on_top or (known == 1 and set_apart):
                return index
        elif on_top and (known > 1 or (_only_translations(found) and as_wide)):
            return index
    return None


def _only_translations(found: dict[str, list[int]]) -> bool:
    """Tell whether the headings name a target. With no source, such a header must be refused."""
    return not found.keys().isdisjoint({"second language", "target"})


def read(rows: Iterable[Row], langs: Langs, path: Path) -> Iterator[Unit]:
    rows = filled(rows)
    first = list(islice(rows, LOOK_AHEAD))
    if not first:
        return
    if (header := find_header(first, langs)) is not None:
        line, headings = first[header]
        titles, body = first[:header], first[header + 1 :]
        layout, width = columns.from_headings(headings, langs, path, line), len(headings)
        width = max(width, min((len(cells) for _, cells in body), default=0))
    else:
        count = _titles(first)
        titles, body, headings = first[:count], first[count:], []
        layout, width = _by_place(body, langs, path)
    yield from (Unit(line, left_out=TITLE) for line, _ in titles)
    for line, cells in chain(body, rows):
        if len(cells) > width:
            raise fault(
                path,
                line,
                f"{len(cells)} cells where the table has {width} columns; "
                "put quotes around text that holds the separator",
            )
        if cells == headings:
            yield Unit(line, left_out="repeating the header")
        else:
            yield from layout.units(line, cells)


def _count(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _titles(rows: Sequence[Row]) -> int:
    """How many lone cells stand above a wider table, in which no other row is so short."""
    start = next((i for i, (_, cells) in enumerate(rows) if _count(cells) > 1), 0)
    if not 0 < start <= 5:
        return 0
    set_apart = rows[start - 1][0] < rows[start][0] - 1
    unlike_sentences = not any(cells[0].rstrip()[-1:] in ".!?" for _, cells in rows[:start])
    even = all(_count(cells) > 1 for _, cells in rows[start:])
    return start if set_apart or (unlike_sentences and even) else 0


def _by_place(rows: Sequence[Row], langs: Langs, path: Path) -> tuple[Columns, int]:
    """Assign unheaded columns: source, then target, unless the file's name says otherwise."""
    line, widest = max(rows, key=lambda row: len(row[1]))
    width = len(widest)
    texts = [
        index
        for index in range(width)
        if any(index < len(cells) and any(map(str.isalpha, cells[index])) for _, cells in rows)
    ] or [0]
    if len(texts) > 2:
        raise fault(
            path,
            line,
            f"{len(texts)} columns of text and no header; "
            f"add one that names the columns {langs[0]!r} and {langs[1]!r}",
        )
    if re.search(rf"(?<![a-z]){langs[1]}[-_]{langs[0]}(?![a-z])", path.name, re.IGNORECASE):
        texts.reverse()
    return Columns(texts[0], texts[1:]), width
