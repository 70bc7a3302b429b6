"""Reads and writes Excel workbooks a row at a time. Writing avoids openpyxl, which is too slow."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from translation.errors import InputError
from translation.formats import plain, rows
from translation.formats.units import Langs, Unit

SHEET_ROWS = 1_048_576
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_CHARACTER_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as A
_BROKEN = zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, IndexError


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    """Read every visible sheet that has a header, or else the only one that has text."""
    import openpyxl  # slow to load

    with plain.opened(path) as stream, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which we do not read
        try:
            members = zipfile.ZipFile(stream).infolist()
            plain.check_size(sum(member.file_size for member in members), path)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield from _sheets(visible, langs, path)
        except _BROKEN as error:
            raise InputError(f"{path} is not an XLSX workbook that opens: {error}") from error


def _sheets(sheets: Sequence[Any], langs: Langs, path: Path) -> Iterator[Unit]:
    tops = {sheet: list(islice(_rows(sheet), rows.LOOK_AHEAD)) for sheet in sheets}
    used = [sheet for sheet in sheets if tops[sheet]]
    headed = [sheet for sheet in used if rows.find_header(tops[sheet], langs) is not None]
    if len(used) > 1 and not headed:
        raise InputError(
            f"{path}: none of the sheets {', '.join(repr(sheet.title) for sheet in used)} has a "
            f"header; head the columns to read {langs[0]!r} and {langs[1]!r}"
        )
    for sheet in used:
        if sheet in headed or not headed:
            yield from rows.read(_rows(sheet), langs, path)
        else:
            yield from (Unit(row, left_out="on a sheet with no header") for row, _ in _rows(sheet))


def _rows(sheet: Any) -> Iterator[rows.Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # many programs state them wrongly
    values = islice(sheet.iter_rows(values_only=True), SHEET_ROWS)
    texts = ([unescape(_text(value)) for value in row] for row in values)
    return rows.filled(enumerate(texts, start=1))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)


def members(
    header: Sequence[str], body: Iterable[Sequence[object]]
) -> Iterator[tuple[str, Iterable[str]]]:
    """The files of a workbook's zip, each to be used up before the next is asked for.

    Text is an inline string, which is never a formula. Rows past a sheet's end go on the next.
    """
    body, count = iter(body), 0
    while (first := list(islice(body, 1))) or not count:
        count += 1
        sheet = map(_row, chain([header], first, islice(body, SHEET_ROWS - 2)))
        opening, closing = f'<worksheet xmlns="{_MAIN}"><sheetData>', "</sheetData></worksheet>"
        yield f"xl/worksheets/sheet{count}.xml", chain([opening], sheet, [closing])
    yield from _catalogue(range(1, count + 1))


def _row(cells: Sequence[object]) -> str:
    return f"<row>{''.join(map(_cell, cells))}</row>"


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "<c/>" if value is None else f"<c><v>{value}</v></c>"
    if "_x" in value:
        value = _CHARACTER_CODE.sub("_x005F_", value)
    return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'


def _catalogue(sheets: range) -> Iterator[tuple[str, Iterable[str]]]:
    def each(template: str) -> str:
        return "".join(template.format(n=n) for n in sheets)

    def relations(inside: str) -> list[str]:
        return [f'<Relationships xmlns="{_PACKAGE}/relationships">{inside}</Relationships>']

    listed = each('<sheet name="Corpus {n}" sheetId="{n}" r:id="s{n}"/>')
    book = f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>'
    sheet = f'Type="{_RELATIONS}/worksheet" Target="worksheets/sheet{{n}}.xml"'
    main = f'Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"'
    part = f'PartName="/xl/worksheets/sheet{{n}}.xml" ContentType="{_TYPE}.worksheet+xml"'
    types = [
        f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" ',
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>',
        each(f"<Override {part}/>"),
        "</Types>",
    ]
    yield "xl/workbook.xml", [book]
    yield "xl/_rels/workbook.xml.rels", relations(each(f'<Relationship Id="s{{n}}" {sheet}/>'))
    yield "_rels/.rels", relations(f'<Relationship Id="book" {main}/>')
    yield "[Content_Types].xml", types
