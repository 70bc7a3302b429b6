"""JSON lines: an object a line, whose keys are read as a table's headings are."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from translation.formats import columns, plain
from translation.formats.units import Langs, Unit, fault

_LONGEST_RECORD = 1_000_000  # characters


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    line = 0

    @lru_cache(maxsize=64)
    def layout(keys: tuple[str, ...]) -> columns.Columns:
        return columns.from_headings(keys, langs, path, line)

    for line, text in enumerate(plain.lines(path), start=1):
        if not text.strip():
            continue
        record = _parse(text, path, line)
        if isinstance(record, str):
            yield Unit(line, record)
        elif not isinstance(record, dict):
            raise fault(path, line, 'expected an object such as {"source": "…"} on each line')
        elif fields := list(_fields(record)):
            keys, cells = zip(*fields, strict=True)
            yield from layout(keys).units(line, cells)


def _parse(text: str, path: Path, line: int) -> object:
    if len(text) > _LONGEST_RECORD:
        raise fault(path, line, f"longer than {_LONGEST_RECORD:,} characters")
    try:
        return json.loads(text, strict=False, parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        reason = getattr(error, "msg", "too deeply nested")
        raise fault(path, line, f"not one whole JSON object: {reason}") from error


def _fields(record: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """A list is several columns of one name. {"translation": {"fi": …}} is Hugging Face's."""
    nested = record.get("translation")
    for key, value in (*record.items(), *(nested.items() if isinstance(nested, dict) else ())):
        for each in value if isinstance(value, list) else [value]:
            if not isinstance(each, dict):
                yield key, each if isinstance(each, str) else ""
