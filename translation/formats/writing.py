"""Writers of line-aligned text and JSON lines. A file appears whole or not at all."""

import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from translation.engine.errors import InputError


def json_line(record: Mapping[str, object]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def write_json_lines(records: Iterable[Mapping[str, object]], path: Path) -> None:
    with _whole(path) as stream:
        stream.writelines(map(json_line, records))


def write_aligned(pairs: Iterable[tuple[str, str]], source_path: Path, target_path: Path) -> None:
    """The text must be in its stored form, which has no line breaks."""
    with _whole(source_path) as sources, _whole(target_path) as targets:
        for source, target in pairs:
            sources.write(source + "\n")
            targets.write(target + "\n")


@contextmanager
def _whole(path: Path) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
