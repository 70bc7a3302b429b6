"""CSV and TSV, with whatever separator and quoting the program that saved them chose."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from translation.engine.reports.tables import without_guard
from translation.formats import plain, rows
from translation.formats.rows import Row
from translation.formats.units import Langs, Unit, fault

SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\uffff"  # for a single column, whose cells may still be quoted
_SAMPLE = 200  # lines
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_CELL = r'(?:"(?:[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED_RECORD = re.compile(rf"{_CELL}(?:\t{_CELL})*")
_LONGEST_RECORD = 100  # lines


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    sample = list(islice(plain.lines(path), _SAMPLE))
    declared = _DECLARED.fullmatch(sample[0]) if sample else None
    separator = declared[1] if declared else _separator(sample, langs)
    skipped = 1 if declared else 0
    lines = islice(plain.lines(path), skipped, None)
    if separator == "\t" and not _is_quoted(islice(plain.lines(path), skipped, None)):
        found: Iterable[Row] = enumerate((line.split("\t") for line in lines), start=1 + skipped)
    else:
        found = _parsed(lines, separator, skipped, path)
    unguarded = ((line, list(map(without_guard, cells))) for line, cells in found)
    return rows.read(unguarded, langs, path)


def _parsed(lines: Iterable[str], separator: str, skipped: int, path: Path) -> Iterator[Row]:
    fed = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(fed, delimiter=separator, strict=True, skipinitialspace=True)
    line = 1 + skipped
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1 + skipped
    except csv.Error as error:
        message = f"a quote is not closed, or not doubled inside quotes, or a cell is huge: {error}"
        raise fault(path, line, message) from error


def _separator(sample: Sequence[str], langs: Langs) -> str:
    """Guess the separator that gives a header, or else even rows. Prose has ", " and is no CSV."""
    tables = {each: _loosely(sample, each) for each in (*SEPARATORS, _NO_SEPARATOR)}
    headers = {}
    for separator, table in tables.items():
        if (index := rows.find_header(table[: rows.LOOK_AHEAD], langs)) is not None:
            headers[separator] = len(table[index][1])
    if headers and max(headers.values()) > 1:
        return max(headers, key=headers.__getitem__)
    if not headers and sum("\t" in line for line in sample) >= sum(map(bool, sample)) / 2:
        return "\t"
    for separator in SEPARATORS:
        table = tables[separator]
        wide = [cells for _, cells in table if len(cells) > 1]
        spaced = sum(line.count(f"{separator} ") for line in sample)
        tight = sum(len(re.findall(rf"{re.escape(separator)}(?! )", line)) for line in sample)
        is_prose = spaced and tight < len(wide) / 2
        padded = all(line.endswith(separator) for line in sample if line)
        if padded or (len(wide) > len(table) / 2 and not is_prose and not headers):
            return separator
    return _NO_SEPARATOR


def _loosely(sample: Sequence[str], separator: str) -> list[Row]:
    lines = (line[:1000].replace("\r", " ") for line in sample)
    # Line by line, so that one open quote does not swallow the rest.
    cells = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return list(rows.filled(enumerate(cells, start=1)))


def _is_quoted(lines: Iterator[str]) -> bool:
    """Whether quotes in this TSV are a spreadsheet's, rather than part of the text.

    They are if every one of them is well formed, and they are where a spreadsheet puts them:
    around a quote, a tab or a line break, around all text, or around just the cells with commas.
    """
    seen: Counter[str] = Counter()
    for record in lines:
        for _ in range(_LONGEST_RECORD):
            if record.count('"') % 2 == 0:
                break
            record += "\n" + next(lines, "")
        if '"' in record and not _QUOTED_RECORD.fullmatch(record):
            return False
        if '"' in record or len(seen.keys() & {"bare", "bare comma"}) < 2:
            seen.update(map(_kind, filter(None, re.findall(_CELL, record))))
    if seen["whole rows"]:
        return False
    for_commas = seen["quoted comma"] and not (seen["quoted"] or seen["bare comma"])
    return bool(seen["escaped"] or for_commas or not (seen["bare"] or seen["bare comma"]))


def _kind(cell: str) -> str:
    if not cell.startswith('"'):
        return "number" if cell.isdecimal() else "bare comma" if "," in cell else "bare"
    inside = cell[1:-1]
    if "\t" in inside and "\n" in inside and '"' not in inside:
        return "whole rows"  # a quotation that opens on one line and closes on another
    if any(mark in inside for mark in '"\t\n'):
        return "escaped"
    return "quoted comma" if "," in inside else "quoted"
