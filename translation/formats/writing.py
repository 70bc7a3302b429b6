"""Writes rows as text or zip, a piece at a time, so that an export needs little memory."""

import csv
import io
import json
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from translation.engine.reports.tables import guarded
from translation.errors import InputError

Rows = Iterable[Sequence[object]]
_PIECES = 500  # in a block
_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_line(record: Mapping[str, object]) -> str:
    return _encode(record) + "\n"


def json_lines(header: Sequence[str], rows: Rows) -> Iterator[str]:
    return (json_line(dict(zip(header, row, strict=True))) for row in rows)


def delimited(header: Sequence[str], rows: Rows, separator: str) -> Iterator[str]:
    """Write CSV or TSV. CSV quotes all text, so an Excel that expects semicolons keeps it whole."""

    class Echo:
        write = str

    is_csv = separator == ","
    quoting: Any = csv.QUOTE_NONNUMERIC if is_csv else csv.QUOTE_MINIMAL
    ending = "\r\n" if is_csv else "\n"
    write = csv.writer(Echo(), delimiter=separator, quoting=quoting, lineterminator=ending).writerow
    yield "\ufeff" * is_csv + write(header)  # the byte order mark is how Excel knows UTF-8
    for row in rows:
        yield write([guarded(cell) if isinstance(cell, str) else cell for cell in row])


def encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    pieces = iter(pieces)
    while block := list(islice(pieces, _PIECES)):
        yield "".join(block).encode()


class _Pipe(io.RawIOBase):
    """A buffer that cannot seek, so that zipfile never goes back to what has been sent."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def drain(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


def zipped(
    members: Iterable[tuple[str, Iterable[bytes]]], *, large: bool = False
) -> Iterator[bytes]:
    """Stream a zip of these files. `large` lets one pass 2 GB, but Excel opens no such zip."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, blocks in members:
            with archive.open(name, "w", force_zip64=large) as member:
                for block in blocks:
                    member.write(block)
                    yield pipe.drain()
    yield pipe.drain()


@contextmanager
def all_or_none(*, overwrite: bool) -> Iterator[Callable[[Path, Iterable[bytes]], None]]:
    """Gives a function that writes a file. The files appear together when the block ends well."""
    with ExitStack() as drafts:

        def write(path: Path, blocks: Iterable[bytes]) -> None:
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not an ordinary file")
            if not overwrite and path.exists() and path.stat().st_size:
                raise InputError(f"{path} exists; choose another name, or pass --overwrite")
            drafts.enter_context(_whole(path)).writelines(blocks)

        yield write


@contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
