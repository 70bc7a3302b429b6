"""Rows of cells to units, whether a table has a header, a title above that, or neither."""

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


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Without blank rows, or blank cells at the end of a row."""
    for line, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield line, cells


def find_header(rows: Sequence[Row], langs: Langs) -> int | None:
    """The first row that reads as headings. Under what could be data, one heading is too few."""
    for index, (line, cells) in enumerate(rows):
        found = columns.meanings(cells, langs)
        known = sum(map(len, found.values()))
        above = rows[:index]
        on_top = all(_count(other) < _count(cells) for _, other in above)
        set_apart = 0 < index <= 3 and above[-1][0] < line - 1
        if columns.sources(found):
            if len(found) > 1 or (known == 1 and (on_top or set_apart)) or (known > 1 and on_top):
                return index
        elif known > 1 and on_top:
            return index
    return None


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
    """How many lone cells stand above a blank row and a wider table."""
    start = next((i for i, (_, cells) in enumerate(rows) if _count(cells) > 1), 0)
    return start if 0 < start <= 3 and rows[start - 1][0] < rows[start][0] - 1 else 0


def _by_place(rows: Sequence[Row], langs: Langs, path: Path) -> tuple[Columns, int]:
    """Source and then target, past any column of numbers, unless the name says the opposite."""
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
