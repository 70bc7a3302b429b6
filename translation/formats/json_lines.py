"""JSON lines: an object a line, or one array of them. Keys are read as headings are."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from translation.formats import columns, plain
from translation.formats.units import Langs, Unit, fault

MAX_ARRAY_BYTES = 100 * 1024**2  # an array is held in memory whole


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    line = 0

    @lru_cache(maxsize=64)
    def layout(keys: tuple[str, ...]) -> columns.Columns:
        return columns.from_headings(keys, langs, path, line)

    for line, record in _records(path):
        if isinstance(record, str):
            yield Unit(line, record)
        elif not isinstance(record, dict):
            raise fault(path, line, 'expected an object such as {"source": "…"} on each line')
        elif fields := list(_fields(record)):
            keys, cells = zip(*fields, strict=True)
            yield from layout(keys).units(line, cells)


def _records(path: Path) -> Iterator[tuple[int, object]]:
    """Yield each record with its line number. An array's items are numbered as if lines."""
    filled = ((n, text) for n, text in enumerate(plain.lines(path), start=1) if text.strip())
    for count, (line, text) in enumerate(filled):
        if count == 0 and text.lstrip().startswith("["):
            if plain.unpacked_size(path) > MAX_ARRAY_BYTES:
                raise fault(path, line, "too large an array; save it with one object a line")
            yield from enumerate(_parse("\n".join(plain.lines(path)), path, 1), start=1)
            return
        yield line, _parse(text, path, line)


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        return json.loads(text, strict=False, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        message = f"not one whole JSON object: {error.msg}"
        raise fault(path, line + error.lineno - 1, message) from error
    except RecursionError as error:
        raise fault(path, line, "too deeply nested") from error


def _fields(record: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Flatten a record. A list gives several columns, and "translation" may nest languages."""
    nested = record.get("translation")
    for key, value in (*record.items(), *(nested.items() if isinstance(nested, dict) else ())):
        for each in value if isinstance(value, list) else [value]:
            if each is True and key == "synthetic":
                yield key, "true"
            elif not isinstance(each, dict):
                yield key, each if isinstance(each, str) else ""
